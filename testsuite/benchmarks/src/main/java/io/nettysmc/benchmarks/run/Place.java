package io.nettysmc.benchmarks.run;

import io.nettysmc.benchmarks.load.Variant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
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

    /** The same place, for the JVM of a case that has this variant. */
    Place with(Variant variant) {
        List<String> command = new ArrayList<>(launcher);
        List<String> more = new ArrayList<>(flags);
        if (variant.delayMicros() > 0 || variant.gbits() > 0) {
            command.add("env");
            command.add("SMC_STAND_IN_DELAY_MICROS=" + variant.delayMicros());
            command.add("SMC_STAND_IN_GBITS=" + variant.gbits());
        }
        if (variant.alwaysPoll()) {
            more.add("-Dio.nettysmc.alwaysPoll=true");
        }
        if (variant.sharedMemory()) {
            more.add("-Dio.nettysmc.fabrics=shared_memory");
        }
        return new Place(host, command, more);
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
