package io.nettysmc.benchmarks.plan;

import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Transport;
import io.nettysmc.channel.DataPath;

/** One row of the results. The label is unique within its workload. */
public record Case(String label, Scenario scenario, Transport client, Transport server) {
    /** What {@link #expectedPath} returns where the engine may choose. The results show its choice. */
    public static final String ANY_PATH = "";

    /** From this many exchanges on, a connection must have moved by its end. */
    private static final int LONG_LIFETIME = 100;

    /** Names its pair of JVMs. Cases share one if their labels are alike up to a slash. */
    public String jvms() {
        return label.split("/", 2)[0];
    }

    /** The transport under test, where the other end is only a plain peer. */
    public Transport transport() {
        return server.isSmc() ? server : client;
    }

    /** The path that its connections must be on, where SMC has the given fabric. */
    public String expectedPath(DataPath fabric) {
        if (!client.crossesHosts() || client.isVerbs() || client == Transport.KERNEL) {
            return client.name();
        }
        if (!client.isSmc() || !server.isSmc() || scenario.pattern() == Scenario.Pattern.START) {
            return DataPath.TCP.name();
        }
        if (scenario.variant().sharedMemory()) {
            return DataPath.SHARED_MEMORY.name();
        }
        boolean brief = scenario.pattern() == Scenario.Pattern.CONNECT && scenario.exchanges() < LONG_LIFETIME;
        return brief || scenario.turnover() > 0 ? ANY_PATH : fabric.name();
    }
}
