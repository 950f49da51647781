package io.nettysmc.benchmarks.plan;

import static io.nettysmc.benchmarks.load.Transport.EPOLL;
import static io.nettysmc.benchmarks.load.Transport.SMC;
import static io.nettysmc.benchmarks.load.Transport.VERBS_POLL;
import static io.nettysmc.benchmarks.plan.Workloads.ON_EPOLL;
import static io.nettysmc.benchmarks.plan.Workloads.both;
import static io.nettysmc.benchmarks.plan.Workloads.cases;

import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Variant;
import java.util.List;

/** The workloads of {@code --peer}: the same traffic over RDMA and over TCP, and what a bare verbs loop gets. */
public final class PeerWorkloads {
    private PeerWorkloads() {}

    /** The workloads in the order of a full run, with {@code rate} requests a second in {@code paced}. */
    public static List<Workload> all(int rate) {
        Scenario paced = Scenario.of(Scenario.Pattern.PACED, 64).withRate(rate);
        return List.of(
                besideBare("pingpong", "64 B ping-pong, one connection", Workloads.PING_PONG),
                besideBare("stream", "64 B writeAndFlush, one way", Workloads.STREAM),
                besideBare("bulk", "64 KiB writes, one way", Workloads.BULK),
                besideBare("many", "64 B ping-pong, 256 connections", Workloads.MANY),
                aheadOfTcp("http", "HTTP/1.1, 64 connections", cases(Workloads.HTTP, SMC, EPOLL)),
                RdmaWorkloads.onRdma(
                        "paced",
                        "64 B ping-pong at " + rate + " requests a second",
                        List.of(
                                both(SMC.toString(), SMC, paced),
                                both("smc-polling", SMC, paced.withVariant(Variant.USUAL.polling())),
                                both(EPOLL.toString(), EPOLL, paced)),
                        List.of(new Target("p50 below TCP's", Metric.P50, Workloads.OURS, ON_EPOLL, 1))));
    }

    private static Workload besideBare(String name, String title, Scenario scenario) {
        return aheadOfTcp(name, title, cases(scenario, SMC, EPOLL, VERBS_POLL));
    }

    private static Workload aheadOfTcp(String name, String title, List<Case> cases) {
        return RdmaWorkloads.onRdma(name, title, cases, List.of(Workloads.faster("ahead of TCP", ON_EPOLL, 1)));
    }
}
