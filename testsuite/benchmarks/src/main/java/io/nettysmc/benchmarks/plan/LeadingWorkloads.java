package io.nettysmc.benchmarks.plan;

import static io.nettysmc.benchmarks.load.Transport.AERON;
import static io.nettysmc.benchmarks.load.Transport.EPOLL;
import static io.nettysmc.benchmarks.load.Transport.IO_URING;
import static io.nettysmc.benchmarks.load.Transport.SMC;
import static io.nettysmc.benchmarks.load.Transport.UNIX;
import static io.nettysmc.benchmarks.plan.Workloads.BULK;
import static io.nettysmc.benchmarks.plan.Workloads.HTTP;
import static io.nettysmc.benchmarks.plan.Workloads.MANY;
import static io.nettysmc.benchmarks.plan.Workloads.ON_EPOLL;
import static io.nettysmc.benchmarks.plan.Workloads.OURS;
import static io.nettysmc.benchmarks.plan.Workloads.PING_PONG;
import static io.nettysmc.benchmarks.plan.Workloads.STREAM;
import static io.nettysmc.benchmarks.plan.Workloads.cases;
import static io.nettysmc.benchmarks.plan.Workloads.faster;
import static io.nettysmc.benchmarks.plan.Workloads.workload;

import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Scenario.Pattern;
import java.util.List;

/** The workloads in which shared memory should lead. */
public final class LeadingWorkloads {
    private static final List<String> PEERS = List.of(EPOLL.toString(), IO_URING.toString(), UNIX.toString());

    private LeadingWorkloads() {}

    /** The workloads in the order of a full run. */
    public static List<Workload> all() {
        return List.of(
                workload(
                        "pingpong",
                        "64 B ping-pong, one connection",
                        withPeersAndAeron(PING_PONG),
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
                        withPeersAndAeron(STREAM),
                        faster("twice the best peer", PEERS, 2)),
                workload(
                        "many",
                        "64 B ping-pong, 256 connections",
                        withPeers(MANY),
                        faster("8 times the best peer", PEERS, 8)),
                workload(
                        "bulk",
                        "64 KiB writes, one way",
                        withPeers(BULK),
                        faster("1.2 times the best peer", PEERS, 1.2)),
                workload(
                        "http/auto", "HTTP/1.1, 64 connections", withPeers(HTTP), faster("3 times epoll", ON_EPOLL, 3)),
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
        return cases(scenario, SMC, EPOLL, IO_URING, UNIX);
    }

    private static List<Case> withPeersAndAeron(Scenario scenario) {
        return cases(scenario, SMC, EPOLL, IO_URING, UNIX, AERON);
    }
}
