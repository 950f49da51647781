package io.nettysmc.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsupport.Launchers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An example in a JVM of its own, as a user runs it. */
final class Program implements AutoCloseable {
    private static final long PATIENCE_SECONDS = 120;
    private static final Pattern LISTENING = Pattern.compile("Listening on 127\\.0\\.0\\.1:(\\d+) with");

    private final Path output = Files.createTempFile("smc-example", ".txt");
    private final Process process;

    /** Arguments that start with -D go to the JVM. */
    Program(Class<?> main, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Launchers.JAVA,
                "-XX:TieredStopAtLevel=1",
                // A leak shows only after a collection, which a short program would not otherwise have.
                "-XX:+UseSerialGC",
                "-Xmn2m",
                "-Dio.netty.leakDetection.level=paranoid",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()));
        for (String argument : arguments) {
            command.add(argument.startsWith("-D") ? 1 : command.size(), argument);
        }
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
    }

    /** Runs a program to its end, and returns its output. */
    static String run(int expectedStatus, Class<?> main, String... arguments) throws Exception {
        try (Program program = new Program(main, arguments)) {
            boolean ended = program.process.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS);
            String text = Files.readString(program.output);
            assertThat(ended).as("ended, after printing: %s", text).isTrue();
            assertThat(program.process.exitValue()).as(text).isEqualTo(expectedStatus);
            return text;
        }
    }

    /** Waits until a server listens on loopback. */
    String port() throws Exception {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
        while (System.nanoTime() < deadline && !process.waitFor(20, TimeUnit.MILLISECONDS)) {
            Matcher matcher = LISTENING.matcher(Files.readString(output));
            if (matcher.find()) {
                return matcher.group(1);
            }
        }
        throw new AssertionError("The server did not start: " + Files.readString(output));
    }

    @Override
    public void close() throws IOException {
        process.destroyForcibly().onExit().join();
        String text = Files.readString(output);
        Files.delete(output);
        assertThat(text).doesNotContain("LEAK:");
    }
}
