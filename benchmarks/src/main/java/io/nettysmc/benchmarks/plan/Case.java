package io.nettysmc.benchmarks.plan;

import io.nettysmc.benchmarks.load.RingShape;
import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Transport;
import io.nettysmc.channel.DataPath;
import org.jspecify.annotations.Nullable;

/** One pair of JVMs, and one row of the results. The label is unique within its workload. */
public record Case(
        String label,
        Scenario scenario,
        Transport client,
        Transport server,
        @Nullable RingShape ring) {
    /** The transport under test, where the other end is only a plain peer. */
    public Transport transport() {
        return server == Transport.SMC ? server : client;
    }

    /** The path that its connections must be on, where SMC has the given fabric. */
    public String expectedPath(DataPath fabric) {
        if (!client.crossesHosts() || client.isVerbs()) {
            return client.name();
        }
        boolean upgrades = client.isSmc() && server.isSmc() && scenario.pattern() != Scenario.Pattern.CONNECT;
        return (upgrades ? fabric : DataPath.TCP).name();
    }
}
