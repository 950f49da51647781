package io.nettysmc.testsuite.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.doctor.Doctor;
import io.nettysmc.testsuite.support.Waiting;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs the doctor in a JVM of its own, without Micrometer, as from the transport's jars alone. */
final class Visit {
    private Visit() {}

    /** Returns both outputs of a run that must end with {@code status}. They are far smaller than a pipe. */
    static String run(int status, List<String> jvmOptions, String... arguments) throws Exception {
        return runThrough(List.of(), status, jvmOptions, arguments);
    }

    /** As {@link #run}, through a command that ends by executing its arguments. */
    static String runThrough(List<String> launcher, int status, List<String> jvmOptions, String... arguments)
            throws Exception {
        List<String> command = new ArrayList<>(launcher);
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "--enable-native-access=ALL-UNNAMED"));
        command.addAll(jvmOptions);
        command.addAll(List.of("-cp", classPath(), Doctor.class.getName()));
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        try {
            assertThat(process.waitFor(4 * Waiting.DEADLINE.toSeconds(), TimeUnit.SECONDS))
                    .as("ended")
                    .isTrue();
            String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            assertThat(process.exitValue()).as(output).isEqualTo(status);
            return output;
        } finally {
            process.destroyForcibly();
        }
    }

    private static String classPath() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> entry.matches(".*/(smc-engine|netty-transport-smc)/target/[^/]*|.*/netty-[^/]*jar"))
                .collect(Collectors.joining(File.pathSeparator));
    }
}
