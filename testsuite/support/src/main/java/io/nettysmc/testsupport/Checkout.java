package io.nettysmc.testsupport;

import java.nio.file.Files;
import java.nio.file.Path;

/** The files of this build, for the tests of any module. */
public final class Checkout {
    /** The folder that holds the script {@code smc}. */
    public static final Path ROOT = rootAbove(Path.of("").toAbsolutePath());

    /** The agent, once its module has been packaged. */
    public static final Path AGENT_JAR = ROOT.resolve("agent/target/netty-transport-smc-agent.jar");

    /** The JVM flag that starts it. */
    public static final String AGENT_FLAG = "-javaagent:" + AGENT_JAR;

    private Checkout() {}

    private static Path rootAbove(Path start) {
        for (Path folder = start; folder != null; folder = folder.getParent()) {
            if (Files.isRegularFile(folder.resolve("smc"))) {
                return folder;
            }
        }
        throw new IllegalStateException("The tests must run inside the checkout, and " + start + " is outside it");
    }
}
