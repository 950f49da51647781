package io.nettysmc.testsupport;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;

/** What a test needs of the machine. Without that it is skipped, but under CI, where nobody would notice, it fails. */
public final class Needs {
    private Needs() {}

    /** Goes on only if the need is {@code met}. */
    public static void that(boolean met, String problem) {
        assertTrue(met || !Boolean.parseBoolean(System.getenv("CI")), problem + ". With CI=true, that is a failure");
        assumeTrue(met, problem);
    }

    /** Goes on only if the command succeeds. */
    public static void command(String problem, String... command) throws IOException, InterruptedException {
        that(new ProcessBuilder(command).start().waitFor() == 0, problem);
    }

    /** Goes on only if {@code scripts/containers} works here. */
    public static void containers() throws IOException, InterruptedException {
        command("This host cannot make namespaces", Checkout.ROOT + "/scripts/containers", "check");
    }
}
