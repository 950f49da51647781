package io.nettysmc.testsuite.support;

import static io.nettysmc.testsuite.support.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsupport.Checkout;
import io.nettysmc.testsupport.Launchers;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One of the product's command lines, run in a JVM of its own, as from its jars alone. */
public final class Tool {
    public static final Tool DOCTOR = new Tool("-cp", classPath(), "io.nettysmc.doctor.Doctor");
    public static final Tool STATUS = new Tool("-cp", classPath(), "io.nettysmc.status.Status");
    public static final Tool AGENT_JAR = new Tool("-jar", Checkout.AGENT_JAR.toString());

    private final List<String> program;

    private Tool(String... program) {
        this.program = List.of(program);
    }

    /** Returns both outputs of a run that must end with {@code status}. */
    public String run(int status, List<String> jvmOptions, String... arguments) throws Exception {
        return runThrough(List.of(), status, jvmOptions, arguments);
    }

    /** As {@link #run}, through a command that ends by executing its arguments. */
    public String runThrough(List<String> launcher, int status, List<String> jvmOptions, String... arguments)
            throws Exception {
        Process process = start(launcher, jvmOptions, arguments);
        try {
            FutureTask<byte[]> reading = new FutureTask<>(process.getInputStream()::readAllBytes);
            new Thread(reading).start();
            String output = new String(await(reading, Waiting.DEADLINE.multipliedBy(4)), StandardCharsets.UTF_8);
            assertThat(await(process.onExit()).exitValue()).as(output).isEqualTo(status);
            return output;
        } finally {
            process.destroyForcibly();
        }
    }

    /** The caller ends it. */
    public Process start(List<String> launcher, List<String> jvmOptions, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(launcher);
        command.add(Launchers.JAVA);
        command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "--enable-native-access=ALL-UNNAMED"));
        command.addAll(jvmOptions);
        command.addAll(program);
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command).redirectErrorStream(true).start();
    }

    private static String classPath() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> entry.matches(".*/(smc-engine|netty-transport-smc)/target/[^/]*|.*/netty-[^/]*jar"))
                .collect(Collectors.joining(File.pathSeparator));
    }
}
