package io.nettysmc.benchmarks.worker;

import io.nettysmc.channel.DataPath;
import io.nettysmc.engine.ProcessState;
import io.nettysmc.engine.status.Counter;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The counters of the engine in this JVM: the agent's if there is one, and otherwise the channel's. */
final class EngineCounters {
    private EngineCounters() {}

    @SuppressWarnings("unchecked")
    static Map<String, Long> read() {
        try {
            return (Map<String, Long>) Class.forName("io.nettysmc.agent.Premain")
                    .getMethod("counters")
                    .invoke(null);
        } catch (ClassNotFoundException e) {
            Map<String, Long> counters = new TreeMap<>();
            for (Counter counter : Counter.values()) {
                counters.put(counter.name(), ProcessState.CURRENT.totals.get(counter));
            }
            return counters;
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("The agent has no counters", e);
        }
    }

    /** The fabric that has carried bytes, or else TCP. It serves where connections come and go, or some lie idle. */
    static String pathOf(Usage usage) {
        if (usage.get(Counter.RDMA_BYTES_SENT) > 0) {
            return DataPath.RDMA.name();
        }
        return (usage.get(Counter.SHARED_MEMORY_BYTES_SENT) > 0 ? DataPath.SHARED_MEMORY : DataPath.TCP).name();
    }

    /** The paths that have open connections. A program under the agent has no other way to tell. */
    static List<String> paths() {
        Map<String, Long> counters = read();
        return Arrays.stream(DataPath.values())
                .map(DataPath::name)
                .filter(path -> counters.getOrDefault("OPEN_ON_" + path, 0L) > 0)
                .toList();
    }
}
