package io.nettysmc.testsuite.support;

import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.ProcessState;
import io.nettysmc.testsupport.OpenFiles;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What this process holds of the things that connections take.
 *
 * @param descriptors sockets and shared files, but for the status listener, which belongs to the loops
 * @param mappings of the transport's shared files
 * @param ringMemory the bytes drawn from all budgets
 */
public record Footprint(long descriptors, long mappings, long ringMemory) implements Serializable {
    private static final String SHARED_FILE = "/memfd:netty-smc";

    /** Finds the inodes of the status listener and of the sockets that it accepts, which have the same name. */
    private static final Pattern STATUS_LISTENER = Pattern.compile(" (\\d+) @netty-smc-status/");

    public static Footprint now() {
        try (Stream<String> mappings = Files.lines(Path.of("/proc/self/maps"))) {
            return new Footprint(
                    descriptorsNow(),
                    mappings.filter(line -> line.contains(SHARED_FILE)).count(),
                    ProcessState.CURRENT.budget.totalMemoryUsed());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static long descriptorsNow() {
        try {
            Set<String> listeners = statusListeners();
            return OpenFiles.names().stream()
                    .filter(target -> target.startsWith("socket:") || target.startsWith(SHARED_FILE))
                    .filter(target -> !listeners.contains(target))
                    .count();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The size of the transport's shared files, as the kernel has them mapped. */
    public static long mappedBytes() {
        try (Stream<String> mappings = Files.lines(Path.of("/proc/self/maps"))) {
            return mappings.filter(line -> line.contains(SHARED_FILE))
                    .map(line -> line.split("[- ]", 3))
                    .mapToLong(range -> Long.parseLong(range[1], 16) - Long.parseLong(range[0], 16))
                    .sum();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Set<String> statusListeners() throws IOException {
        return STATUS_LISTENER
                .matcher(Files.readString(Path.of("/proc/net/unix"), StandardCharsets.ISO_8859_1))
                .results()
                .map(line -> "socket:[" + line.group(1) + ']')
                .collect(Collectors.toSet());
    }

    /** Fails if the process holds more than this. It may hold less: an earlier test's sockets can close late. */
    public void assertRestored() {
        Footprint now = now();
        assertThat(now.descriptors <= descriptors && now.mappings <= mappings && now.ringMemory <= ringMemory)
                .as("%s is within %s", now, this)
                .isTrue();
    }

    public void awaitRestored() {
        eventually(this::assertRestored);
    }
}
