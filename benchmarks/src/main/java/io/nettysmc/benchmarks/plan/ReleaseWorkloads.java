package io.nettysmc.benchmarks.plan;

import static io.nettysmc.benchmarks.load.Transport.RELEASED;
import static io.nettysmc.benchmarks.load.Transport.SMC;
import static io.nettysmc.benchmarks.plan.Workloads.BULK;
import static io.nettysmc.benchmarks.plan.Workloads.PING_PONG;
import static io.nettysmc.benchmarks.plan.Workloads.STREAM;
import static io.nettysmc.benchmarks.plan.Workloads.cases;
import static io.nettysmc.benchmarks.plan.Workloads.faster;
import static io.nettysmc.benchmarks.plan.Workloads.workload;

import io.nettysmc.benchmarks.load.Scenario;
import java.util.List;

/** This build beside the last release. */
public final class ReleaseWorkloads {
    private ReleaseWorkloads() {}

    public static List<Workload> all() {
        return List.of(
                againstRelease("pingpong", "64 B ping-pong", PING_PONG),
                againstRelease("stream", "64 B writeAndFlush", STREAM),
                againstRelease("bulk", "64 KiB writes", BULK));
    }

    /** The bound leaves room for the noise between two pairs of JVMs. */
    private static Workload againstRelease(String name, String title, Scenario scenario) {
        return workload(
                "release/" + name,
                "Beside the last release: " + title,
                cases(scenario, SMC, RELEASED),
                faster("97% of the last release", List.of(RELEASED.toString()), 0.97));
    }
}
