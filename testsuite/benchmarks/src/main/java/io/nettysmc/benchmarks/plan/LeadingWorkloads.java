package io.nettysmc.benchmarks.plan;

import static io.nettysmc.benchmarks.load.Transport.AERON;
import static io.nettysmc.benchmarks.load.Transport.EPOLL;
import static io.nettysmc.benchmarks.load.Transport.IO_URING;
import static io.nettysmc.benchmarks.load.Transport.RING;
import static io.nettysmc.benchmarks.load.Transport.SMC;
import static io.nettysmc.benchmarks.load.Transport.UNIX;
import static io.nettysmc.benchmarks.plan.Workloads.BULK;
import static io.nettysmc.benchmarks.plan.Workloads.HTTP;
import static io.nettysmc.benchmarks.plan.Workloads.KIB;
import static io.nettysmc.benchmarks.plan.Workloads.MANY;
import static io.nettysmc.benchmarks.plan.Workloads.ON_EPOLL;
import static io.nettysmc.benchmarks.plan.Workloads.OURS;
import static io.nettysmc.benchmarks.plan.Workloads.PING_PONG;
import static io.nettysmc.benchmarks.plan.Workloads.STREAM;
import static io.nettysmc.benchmarks.plan.Workloads.cases;
import static io.nettysmc.benchmarks.plan.Workloads.faster;
import static io.nettysmc.benchmarks.plan.Workloads.workload;

import io.nettysmc.benchmarks.load.RingShape;
import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Scenario.Pattern;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The workloads in which shared memory should lead. */
public final class LeadingWorkloads {
    private static final List<String> PEERS = List.of(EPOLL.toString(), IO_URING.toString(), UNIX.toString());
    private static final List<RingShape> SMALL_MESSAGE_RINGS =
            List.of(new RingShape(256 * KIB, false), new RingShape(256 * KIB, true));
    private static final List<RingShape> BULK_RINGS = List.of(
            new RingShape(256 * KIB, false), new RingShape(1024 * KIB, false), new RingShape(8192 * KIB, false));

    private LeadingWorkloads() {}

    /** The workloads in the order of a full run. */
    public static List<Workload> all() {
        Target threeTimesEpoll = faster("3 times epoll", ON_EPOLL, 3);
        return List.of(
                workload(
                        "pingpong",
                        "64 B ping-pong, one connection",
                        withAeron(withPeers(PING_PONG, SMALL_MESSAGE_RINGS)),
                        faster("25 times the best peer", PEERS, 25),
                        faster("70% of Aeron", List.of(AERON.toString()), 0.7),
                        Target.count("at most 0.01 sleeps and doorbells", Metric.SLEEPS_AND_DOORBELLS, OURS, 0.01)),
                workload(
                                "one-core",
                                "64 B ping-pong, both JVMs on one core",
                                withPeers(PING_PONG),
                                faster("ahead of the best peer", PEERS, 1),
                                new Target("p99 below the best peer's", Metric.P99, OURS, PEERS, 1))
                        .on(Workload.Host.ONE_CORE),
                workload(
                        "stream",
                        "64 B writeAndFlush, one way",
                        withAeron(withPeers(STREAM, SMALL_MESSAGE_RINGS)),
                        faster("twice the best peer", PEERS, 2)),
                workload(
                        "many",
                        "64 B ping-pong, 256 connections",
                        withPeers(MANY),
                        faster("8 times the best peer", PEERS, 8)),
                workload(
                        "bulk",
                        "64 KiB writes, one way",
                        withPeers(BULK, BULK_RINGS),
                        faster("1.2 times the best peer", PEERS, 1.2),
                        faster("90% of the best bare ring", labels(BULK_RINGS), 0.9)),
                workload("http/auto", "HTTP/1.1, 64 connections, autoRead on", withPeers(HTTP), threeTimesEpoll),
                workload(
                        "http/manual",
                        "HTTP/1.1, 64 connections, autoRead off",
                        withPeers(Scenario.of(Pattern.HTTP_MANUAL_READ, 64).withConnections(64)),
                        threeTimesEpoll),
                grpc("direct", "on the event loops", Pattern.GRPC_DIRECT),
                grpc("pool", "on gRPC's thread pool", Pattern.GRPC));
    }

    /** Against epoll alone, since each case has a long warm-up. */
    private static Workload grpc(String name, String threads, Pattern pattern) {
        return workload(
                "grpc/" + name,
                "gRPC unary calls, " + threads,
                cases(Scenario.of(pattern, 64), SMC, EPOLL),
                faster("twice epoll", ON_EPOLL, 2));
    }

    private static List<Case> withPeers(Scenario scenario) {
        return withPeers(scenario, List.of());
    }

    private static List<Case> withPeers(Scenario scenario, List<RingShape> rings) {
        List<Case> cases = new ArrayList<>(cases(scenario, SMC, EPOLL, IO_URING, UNIX));
        for (RingShape ring : rings) {
            cases.add(new Case(label(ring), scenario, RING, RING, ring));
        }
        return cases;
    }

    private static List<Case> withAeron(List<Case> cases) {
        return Stream.concat(cases.stream(), cases(cases.get(0).scenario(), AERON).stream())
                .toList();
    }

    private static List<String> labels(List<RingShape> rings) {
        return rings.stream().map(LeadingWorkloads::label).toList();
    }

    private static String label(RingShape ring) {
        return ring.slots() ? "ring-slots" : "ring-" + ring.capacity() / KIB + "k";
    }
}
