package io.nettysmc.benchmarks.run;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Where a worker runs.
 *
 * @param host the server's address, as both ends know it
 * @param launcher a command that takes it there
 * @param flags what its JVM needs there
 */
record Place(String host, List<String> launcher, List<String> flags) {
    static Place anyCore(String host) {
        return new Place(host, List.of(), List.of());
    }

    static Place firstCore(String host) throws IOException {
        String cpu = Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("Cpus_allowed_list:"))
                .map(line -> line.replaceFirst("\\D*(\\d+).*", "$1"))
                .findFirst()
                .orElse("0");
        return new Place(host, List.of("taskset", "-c", cpu), List.of());
    }
}
