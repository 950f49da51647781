package io.nettysmc.benchmarks.plan;

import static io.nettysmc.benchmarks.load.Transport.SMC;
import static io.nettysmc.benchmarks.load.Transport.VERBS_POLL;
import static io.nettysmc.benchmarks.plan.RdmaWorkloads.ONE_REQUEST;
import static io.nettysmc.benchmarks.plan.RdmaWorkloads.UNCORKED;
import static io.nettysmc.benchmarks.plan.Workloads.OURS;
import static io.nettysmc.benchmarks.plan.Workloads.PING_PONG;
import static io.nettysmc.benchmarks.plan.Workloads.both;
import static io.nettysmc.benchmarks.plan.Workloads.faster;

import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Variant;
import io.nettysmc.channel.DataPath;
import java.util.List;

/**
 * The workloads of {@code --stand-in}. They show the time that is the transport's own, beside a bare verbs loop on the
 * same stand-in and beside shared memory. They say nothing of an adapter.
 */
public final class StandInWorkloads {
    private static final String BARE = VERBS_POLL.toString();
    private static final String SHARED = "smc-shm";
    private static final String POLLING = "smc-polling";
    private static final Target AWAKE = Target.count("at most 0.01 sleeps", Metric.SLEEPS_AND_DOORBELLS, OURS, 0.01);
    /** Netty's promises and buffers are the same on both, and a round itself allocates a little. */
    private static final Target NO_GARBAGE =
            new Target("allocates what shared memory does", Metric.HEAP, OURS, List.of(SHARED), 1.05);

    private static final int GBITS = 100;
    private static final int IDLE_LINKS = 64;

    private StandInWorkloads() {}

    /** The workloads in the order of a full run, with {@code rate} requests a second in {@code paced}. */
    public static List<Workload> all(int rate) {
        return List.of(
                workload(
                        "pingpong",
                        "64 B ping-pong, one connection",
                        List.of(ours(PING_PONG), bare(PING_PONG), shared(PING_PONG)),
                        ONE_REQUEST,
                        new Target(
                                "over the bare loop, 1.25 times shared memory's whole time",
                                Metric.EXCESS_TIME,
                                OURS,
                                List.of(BARE, SHARED),
                                1.25),
                        AWAKE,
                        NO_GARBAGE),
                stream(Variant.onWire(2, GBITS)),
                bulk(5),
                bulk(50),
                workload(
                        "many",
                        "64 B ping-pong, 256 connections",
                        List.of(ours(Workloads.MANY), bare(Workloads.MANY), shared(Workloads.MANY)),
                        AWAKE,
                        NO_GARBAGE),
                workload(
                        "http",
                        "HTTP/1.1, 64 connections",
                        List.of(ours(Workloads.HTTP), shared(Workloads.HTTP)),
                        AWAKE),
                idleLinks("idle-links/usual", "", Variant.USUAL),
                idleLinks("idle-links/polling", " with alwaysPoll", Variant.USUAL.polling()),
                paced(Scenario.of(Scenario.Pattern.PACED, 64).withRate(rate)));
    }

    private static Workload stream(Variant wire) {
        Scenario stream = Workloads.STREAM.withVariant(wire);
        String roundTrips = "smc-pingpong";
        return workload(
                "stream",
                "64 B writeAndFlush, one way, with 2 µs on the wire",
                List.of(
                        ours(stream),
                        both(UNCORKED, SMC, stream.withoutAutocorking()),
                        bare(stream),
                        both(roundTrips, SMC, PING_PONG.withVariant(wire))),
                faster("20 times the round trips' rate", List.of(roundTrips), 20),
                faster("ahead of the same without autocorking", List.of(UNCORKED), 1),
                AWAKE);
    }

    private static Workload bulk(int roundTripMicros) {
        Scenario bulk = Workloads.BULK.withVariant(Variant.onWire(roundTripMicros / 2.0, GBITS));
        return workload(
                "bulk/" + roundTripMicros + "us",
                "64 KiB writes, one way, at " + GBITS + " Gbit/s with a round trip of " + roundTripMicros + " µs",
                List.of(ours(bulk), bare(bulk)),
                faster("90% of the bare loop", List.of(BARE), 0.9));
    }

    /** The reference has an idle connection too, on its one link, so that both are set up alike. */
    private static Workload idleLinks(String name, String remark, Variant variant) {
        Scenario scenario = PING_PONG.withVariant(variant);
        String alone = "smc-one-link";
        return workload(
                name,
                "64 B ping-pong beside " + IDLE_LINKS + " idle links" + remark,
                List.of(ours(scenario.withIdleLinks(IDLE_LINKS)), both(alone, SMC, scenario.withIdleConnections(1))),
                faster("90% of the rate with one link", List.of(alone), 0.9));
    }

    private static Workload paced(Scenario scenario) {
        String sharedPolling = SHARED + "-polling";
        return workload(
                "paced",
                "64 B ping-pong at " + scenario.rate() + " requests a second",
                List.of(
                        ours(scenario),
                        both(POLLING, SMC, scenario.withVariant(Variant.USUAL.polling())),
                        shared(scenario),
                        both(
                                sharedPolling,
                                SMC,
                                scenario.withVariant(
                                        Variant.USUAL.onSharedMemory().polling()))),
                new Target("alwaysPoll halves p50", Metric.P50, List.of(POLLING), OURS, 0.5),
                new Target("the same on shared memory", Metric.P50, List.of(sharedPolling), List.of(SHARED), 0.5));
    }

    private static Workload workload(String name, String title, List<Case> cases, Target... targets) {
        return new Workload(
                name, title + ", on the stand-in", Workload.Host.QUIET, DataPath.RDMA, cases, List.of(targets));
    }

    private static Case ours(Scenario scenario) {
        return both(SMC.toString(), SMC, scenario);
    }

    private static Case bare(Scenario scenario) {
        return both(BARE, VERBS_POLL, scenario);
    }

    private static Case shared(Scenario scenario) {
        return both(SHARED, SMC, scenario.withVariant(Variant.USUAL.onSharedMemory()));
    }
}
