package io.nettysmc.benchmarks.run;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** Processes that never sleep. They end with this one, however it ends. */
final class BusyProcesses {
    private final List<Process> processes = new ArrayList<>();

    void startOnEachProcessor() {
        String loop = "while kill -0 " + ProcessHandle.current().pid() + "; do :; done";
        try {
            while (processes.size() < Runtime.getRuntime().availableProcessors()) {
                processes.add(new ProcessBuilder("sh", "-c", loop).start());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void stop() {
        processes.forEach(Process::destroyForcibly);
        processes.clear();
    }
}
