package io.nettysmc.benchmarks.worker;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The memory that a worker holds, apart from the kernel's sockets.
 *
 * @param heapBytes live objects
 * @param sharedBytes the shared memory that it has touched
 */
public record Footprint(long heapBytes, long sharedBytes) {
    static Footprint now() throws IOException {
        System.gc();
        long heap = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
        long sharedKib = Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("RssShmem:"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
        return new Footprint(heap, sharedKib * 1024);
    }

    Footprint minus(Footprint other) {
        return new Footprint(heapBytes - other.heapBytes, sharedBytes - other.sharedBytes);
    }
}
