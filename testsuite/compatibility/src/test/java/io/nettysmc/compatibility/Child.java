package io.nettysmc.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A process that a test has started. It ends at its deadline, even if the test's own JVM is gone by then. */
final class Child implements AutoCloseable {
    private static final Duration JVM_DEADLINE = Duration.ofMinutes(5);

    private final Path errors = Files.createTempFile("smc-compatibility", ".err");
    private final StringBuilder printed = new StringBuilder();
    private final Process process;
    private final BufferedReader lines;

    Child(Duration deadline, List<String> command) throws IOException {
        List<String> whole = new ArrayList<>(List.of("timeout", "--kill-after=10", deadline.toSeconds() + "s"));
        whole.addAll(command);
        ProcessBuilder builder = new ProcessBuilder(whole).redirectError(errors.toFile());
        // A JVM announces these variables on its standard error, which some tests require to be empty.
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        process = builder.start();
        lines = process.inputReader();
    }

    /** The path of one of this JDK's programs. */
    static String tool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    /** Starts this JDK's {@code java}, with flags that shorten its start. */
    static Child java(String... arguments) throws IOException {
        return java(List.of(), List.of(arguments));
    }

    /** The same, through a command that ends by executing its arguments. */
    static Child java(List<String> launcher, List<String> arguments) throws IOException {
        List<String> command = new ArrayList<>(launcher);
        command.addAll(
                List.of(tool("java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx512m"));
        command.addAll(arguments);
        return new Child(JVM_DEADLINE, command);
    }

    /** The arguments are any further flags, the main class, and its own arguments. */
    static Child java(ClassPath classPath, String... arguments) throws IOException {
        List<String> all = new ArrayList<>(List.of("--enable-native-access=ALL-UNNAMED", "-cp", classPath.toString()));
        all.addAll(List.of(arguments));
        return java(all.toArray(String[]::new));
    }

    /** Waits until a server says where it listens. */
    String port() throws IOException {
        for (String line; (line = lines.readLine()) != null; ) {
            printed.append(line).append('\n');
            if (line.startsWith("port=")) {
                return output().text("port");
            }
        }
        throw new AssertionError("The server ended before it listened:\n" + output());
    }

    /** Gives a line to a program that answers each with one. */
    String ask(String line) throws IOException {
        process.outputWriter().append(line).append('\n').flush();
        String answer = lines.readLine();
        if (answer == null) {
            throw new AssertionError("The program ended before it answered:\n" + output());
        }
        return answer;
    }

    /** Waits for the process to end by itself, with this status. */
    Output exitsWith(int status) throws IOException, InterruptedException {
        try {
            lines.lines().forEach(line -> printed.append(line).append('\n'));
            assertThat(process.waitFor())
                    .as("exit status, 124 at the deadline, after:%n%s", output())
                    .isEqualTo(status);
            return output();
        } finally {
            close();
        }
    }

    Output succeeds() throws IOException, InterruptedException {
        return exitsWith(0);
    }

    /** What it has printed so far, of which the standard output is known only as far as it has been read. */
    Output output() throws IOException {
        return new Output(printed.toString(), Files.readString(errors));
    }

    /** Ends a process that still runs, and shows its complaints, which may explain why its peer failed. */
    @Override
    public void close() throws IOException {
        if (process.isAlive()) {
            process.toHandle().destroy();
            lines.lines().forEach(line -> printed.append(line).append('\n'));
            process.onExit().join();
            if (output().toString().contains("Exception")) {
                System.err.println(output());
            }
        }
        lines.close();
        Files.deleteIfExists(errors);
    }
}
