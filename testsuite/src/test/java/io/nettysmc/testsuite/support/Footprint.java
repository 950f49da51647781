package io.nettysmc.testsuite.support;

import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.upgrade.Budget;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * What this process holds of the things that connections take.
 *
 * @param descriptors sockets and shared files
 * @param mappings of the transport's shared files
 * @param ringMemory the bytes drawn from all budgets
 */
public record Footprint(long descriptors, long mappings, long ringMemory) implements Serializable {
    private static final String SHARED_FILE = "/memfd:netty-smc";

    public static Footprint now() {
        try (Stream<String> mappings = Files.lines(Path.of("/proc/self/maps"))) {
            return new Footprint(
                    descriptorsNow(),
                    mappings.filter(line -> line.contains(SHARED_FILE)).count(),
                    Budget.totalMemoryUsed());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static long descriptorsNow() {
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            return descriptors.filter(Footprint::isSocketOrSharedFile).count();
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

    private static boolean isSocketOrSharedFile(Path descriptor) {
        try {
            String target = Files.readSymbolicLink(descriptor).toString();
            return target.startsWith("socket:") || target.startsWith(SHARED_FILE);
        } catch (IOException closedMeanwhile) {
            return false;
        }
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
