package io.nettysmc.benchmarks.run;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Two sets of namespaces, a veth pair between them, and their shared directory. */
public final class Containers implements AutoCloseable {
    private static final String SCRIPT = Path.of(System.getProperty("smc.project", ""), "scripts", "containers")
            .toString();
    private static final String SERVER_ADDRESS = "10.199.0.1";

    private final Process holder;
    private final String[] ids;
    private final Path directory;

    Containers() throws IOException {
        holder = new ProcessBuilder(SCRIPT, "hold")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String line = holder.inputReader(StandardCharsets.UTF_8).readLine();
        if (line == null) {
            throw new IOException("The namespaces could not be made");
        }
        ids = line.split(" ", 2);
        directory = Files.createTempDirectory("smc-bench");
    }

    /** Why they cannot be made on this host, or null. */
    public static @Nullable String obstacle() throws IOException, InterruptedException {
        Process check = new ProcessBuilder(SCRIPT, "check").start();
        String complaint = new String(check.getErrorStream().readAllBytes(), StandardCharsets.UTF_8);
        return check.waitFor() == 0 ? null : complaint.strip();
    }

    Place place(boolean server) {
        return new Place(
                SERVER_ADDRESS,
                List.of(SCRIPT, "enter", ids[server ? 0 : 1]),
                List.of("-Dio.nettysmc.sharedDirectory=" + directory));
    }

    @Override
    public void close() {
        holder.destroy();
        try (Stream<Path> entries = Files.list(directory)) {
            for (Path entry : entries.toList()) {
                Files.delete(entry);
            }
            Files.delete(directory);
        } catch (IOException e) {
            System.err.println("While removing " + directory + ": " + e);
        }
    }
}
