package io.nettysmc.benchmarks.run;

import io.nettysmc.benchmarks.plan.Case;
import io.nettysmc.benchmarks.worker.Protocol.Outcome;
import io.nettysmc.benchmarks.worker.Usage;
import io.nettysmc.channel.DataPath;
import io.nettysmc.engine.status.Counter;
import java.io.IOException;
import java.util.List;

/** One round, as both ends saw it. */
public record Sample(Outcome client, Usage server) {
    /** Operations a second. */
    public double rate() {
        return client.operations() * 1e9 / client.nanos();
    }

    public Usage usage() {
        return client.usage().plus(server);
    }

    /** The share of SMC's bytes that went by TCP, or NaN if it counted none. */
    public static double tcpShare(Usage usage) {
        double tcp = usage.get(Counter.TCP_BYTES_SENT);
        return tcp / (tcp + usage.get(Counter.SHARED_MEMORY_BYTES_SENT) + usage.get(Counter.RDMA_BYTES_SENT));
    }

    boolean isOn(String path) {
        return path.equals(Case.ANY_PATH) || client.paths().equals(List.of(path));
    }

    void checkPath(String path) throws IOException {
        if (!isOn(path)) {
            throw new IOException(
                    ("The path should be " + path + ", but is " + client.paths() + ". " + client.fallback()).strip());
        }
    }

    /** A connection on a fabric overflows into TCP while its reader stalls, so the path alone does not prove enough. */
    static void checkFabricCarriedMost(List<Sample> samples, String path) throws IOException {
        if (path.equals(DataPath.SHARED_MEMORY.name()) || path.equals(DataPath.RDMA.name())) {
            double share = tcpShare(samples.stream().map(Sample::usage).reduce(Usage.NONE, Usage::plus));
            if (Double.isNaN(share)) {
                throw new IOException("The path is " + path + ", but the engine counted no bytes");
            }
            if (share > 0.5) {
                throw new IOException("The path is " + path + ", but " + Math.round(100 * share) + "% went by TCP");
            }
        }
    }
}
