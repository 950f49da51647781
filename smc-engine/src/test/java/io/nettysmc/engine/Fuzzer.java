package io.nettysmc.engine;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.Jazzer;
import io.nettysmc.testsupport.Launchers;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Runs Jazzer on a class's {@code fuzzerTestOneInput}, in a JVM of its own: a fixed number of runs from a fixed seed,
 * or with {@code -Dfuzz.seconds=N} for that long from a new one. Its log, and any input that failed, are left in
 * {@code target/fuzz}.
 */
public final class Fuzzer {
    private static final int SECONDS = Integer.getInteger("fuzz.seconds", 0);
    private static final int GRACE_SECONDS = 300;
    private static final int LOG_TAIL = 6_000;
    private static final Pattern DONE = Pattern.compile("DONE +cov: (\\d+)");

    private Fuzzer() {}

    /** Fails on a finding, and also if fewer than {@code edges} were reached in the engine and the target. */
    public static void run(Class<?> target, int runs, int edges, Collection<byte[]> examples)
            throws IOException, InterruptedException {
        Path parent = Files.createDirectories(Path.of("target", "fuzz").toAbsolutePath());
        Path directory = Files.createTempDirectory(parent, target.getSimpleName());
        Path corpus = Files.createDirectory(directory.resolve("corpus"));
        int number = 0;
        for (byte[] example : examples) {
            Files.write(corpus.resolve("example-" + number++), example);
        }
        Path log = directory.resolve("log");
        Process process = new ProcessBuilder(command(target, runs, corpus))
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertThat(process.waitFor(SECONDS + GRACE_SECONDS, TimeUnit.SECONDS))
                    .as("Jazzer ended in time; see %s", log)
                    .isTrue();
        } finally {
            process.destroyForcibly();
        }
        String output = Files.readString(log, StandardCharsets.ISO_8859_1);
        Matcher done = DONE.matcher(output);
        assertThat(process.exitValue() == 0 && done.find())
                .withFailMessage("%s ends:%n%s", log, output.substring(Math.max(0, output.length() - LOG_TAIL)))
                .isTrue();
        assertThat(Integer.parseInt(done.group(1))).as("edges covered").isGreaterThanOrEqualTo(edges);
    }

    private static List<String> command(Class<?> target, int runs, Path corpus) {
        return List.of(
                Launchers.JAVA,
                "-Xmx512m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=" + (SECONDS > 0 ? 4 : 1),
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                Jazzer.class.getName(),
                "--target_class=" + target.getName(),
                "--instrumentation_includes=io.nettysmc.**",
                "--custom_hook_includes=io.nettysmc.**",
                "--reproducer_path=" + corpus.getParent(),
                "-artifact_prefix=" + corpus.getParent() + '/',
                "-max_len=1024",
                "-timeout=60",
                "-seed=" + (SECONDS > 0 ? 0 : 1),
                SECONDS > 0 ? "-max_total_time=" + SECONDS : "-runs=" + runs,
                corpus.toString());
    }
}
