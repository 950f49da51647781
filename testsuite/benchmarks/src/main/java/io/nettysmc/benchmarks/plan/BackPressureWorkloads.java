package io.nettysmc.benchmarks.plan;

import static io.nettysmc.benchmarks.load.Transport.EPOLL;
import static io.nettysmc.benchmarks.plan.Workloads.KIB;
import static io.nettysmc.benchmarks.plan.Workloads.ON_EPOLL;
import static io.nettysmc.benchmarks.plan.Workloads.cases;
import static io.nettysmc.benchmarks.plan.Workloads.workload;

import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Scenario.Pattern;
import io.nettysmc.benchmarks.load.Transport;
import java.util.List;

/** The workloads in which writers find their rings full. */
public final class BackPressureWorkloads {
    private BackPressureWorkloads() {}

    /** Those of the channel, or of the agent. */
    public static List<Workload> of(Transport ours) {
        String frontEnd = ours.isAgent() ? "agent" : "channel";
        List<String> subject = List.of(ours.toString());
        Target rate = new Target("95% of epoll", Metric.RATE, subject, ON_EPOLL, 0.95);
        Target cpu = new Target("CPU at most 1.1 times epoll's", Metric.CPU, subject, ON_EPOLL, 1.1);
        Target p99 = new Target("p99 at most 1.1 times epoll's", Metric.P99, subject, ON_EPOLL, 1.1);
        Scenario fullRings = Scenario.of(Pattern.FULL_RINGS, 64 * KIB).withConnections(3000);
        Scenario slowReaders =
                Scenario.of(Pattern.SLOW_READERS, 16 * KIB).withConnections(50).withRate(1000);
        return List.of(
                workload(
                        "full-rings/" + frontEnd,
                        "One task writes 64 KiB to each of 3,000 connections, with the " + frontEnd,
                        cases(fullRings, ours, EPOLL),
                        rate,
                        cpu),
                workload(
                        "slow-readers/" + frontEnd,
                        "50 slow readers, and the latency of 64 B beside them, with the " + frontEnd,
                        cases(slowReaders, ours, EPOLL),
                        rate,
                        cpu,
                        p99));
    }
}
