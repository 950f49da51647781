package io.nettysmc.benchmarks.plan;

import static io.nettysmc.benchmarks.load.Transport.EPOLL;
import static io.nettysmc.benchmarks.load.Transport.IO_URING;
import static io.nettysmc.benchmarks.load.Transport.RELEASED;
import static io.nettysmc.benchmarks.load.Transport.RING;
import static io.nettysmc.benchmarks.load.Transport.SMC;
import static io.nettysmc.benchmarks.load.Transport.UNIX;

import io.nettysmc.benchmarks.load.RingShape;
import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Scenario.Pattern;
import io.nettysmc.benchmarks.load.Transport;
import io.nettysmc.channel.DataPath;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The workloads that have their targets on shared memory. */
public final class Workloads {
    private static final int KIB = 1024;
    private static final Scenario PING_PONG = Scenario.of(Pattern.PING_PONG, 64);
    private static final Scenario STREAM = Scenario.of(Pattern.STREAM, 64);
    private static final Scenario MANY = PING_PONG.withConnections(256);
    private static final Scenario BULK = Scenario.of(Pattern.STREAM, 64 * KIB);
    private static final Scenario HTTP = Scenario.of(Pattern.HTTP, 64).withConnections(64);

    private static final List<String> OURS = List.of(SMC.toString());
    private static final List<String> ON_EPOLL = List.of(EPOLL.toString());
    private static final List<String> PEERS = List.of(EPOLL.toString(), IO_URING.toString(), UNIX.toString());
    private static final List<RingShape> SMALL_MESSAGE_RINGS =
            List.of(new RingShape(256 * KIB, false), new RingShape(256 * KIB, true));
    private static final List<RingShape> BULK_RINGS = List.of(
            new RingShape(256 * KIB, false), new RingShape(1024 * KIB, false), new RingShape(8192 * KIB, false));

    private Workloads() {}

    /** The workloads in the order of a full run, with {@code rate} requests a second in the one that is paced. */
    public static List<Workload> all(int rate) {
        Target threeTimesEpoll = faster("3 times epoll", ON_EPOLL, 3);
        return List.of(
                workload(
                        "pingpong",
                        "64 B ping-pong, one connection",
                        cases(PING_PONG, SMALL_MESSAGE_RINGS),
                        faster("25 times the best peer", PEERS, 25),
                        faster("a third of the bare ring", labels(SMALL_MESSAGE_RINGS), 1 / 3.0),
                        Target.count("at most 0.01 sleeps and doorbells", Metric.SLEEPS_AND_DOORBELLS, OURS, 0.01)),
                new Workload(
                        "one-core",
                        "64 B ping-pong, both JVMs on one core",
                        true,
                        DataPath.SHARED_MEMORY,
                        cases(PING_PONG),
                        List.of(
                                faster("ahead of the best peer", PEERS, 1),
                                new Target("p99 below the best peer's", Metric.P99, OURS, PEERS, 1))),
                workload(
                        "stream",
                        "64 B writeAndFlush, one way",
                        cases(STREAM, SMALL_MESSAGE_RINGS),
                        faster("twice the best peer", PEERS, 2)),
                workload(
                        "many",
                        "64 B ping-pong, 256 connections",
                        cases(MANY),
                        faster("8 times the best peer", PEERS, 8)),
                workload(
                        "bulk",
                        "64 KiB writes, one way",
                        cases(BULK, BULK_RINGS),
                        faster("1.2 times the best peer", PEERS, 1.2),
                        faster("90% of the best bare ring", labels(BULK_RINGS), 0.9)),
                workload("http/auto", "HTTP/1.1, 64 connections, autoRead on", cases(HTTP), threeTimesEpoll),
                workload(
                        "http/manual",
                        "HTTP/1.1, 64 connections, autoRead off",
                        cases(Scenario.of(Pattern.HTTP_MANUAL_READ, 64).withConnections(64)),
                        threeTimesEpoll),
                grpc("direct", "on the event loops", Pattern.GRPC_DIRECT),
                grpc("pool", "on gRPC's thread pool", Pattern.GRPC),
                workload(
                        "connect",
                        "Connect, one exchange, close",
                        cases(Scenario.of(Pattern.CONNECT, 64)),
                        faster("95% of epoll", ON_EPOLL, 0.95)),
                plainPeer("pingpong", "64 B ping-pong", PING_PONG),
                plainPeer("stream", "64 B writeAndFlush", STREAM),
                plainPeer("many", "256 connections", MANY),
                plainPeer("bulk", "64 KiB writes", BULK),
                plainPeer("http", "HTTP/1.1", HTTP),
                workload(
                        "paced",
                        String.format(Locale.ROOT, "64 B ping-pong at %,d requests a second", rate),
                        cases(Scenario.of(Pattern.PACED, 64).withRate(rate)),
                        new Target("CPU at most 1.2 times epoll's", Metric.CPU, OURS, ON_EPOLL, 1.2)),
                idle());
    }

    /** This build beside the last release. The bound leaves room for the noise between two pairs of JVMs. */
    public static List<Workload> againstRelease() {
        return List.of(
                againstRelease("pingpong", "64 B ping-pong", PING_PONG),
                againstRelease("stream", "64 B writeAndFlush", STREAM),
                againstRelease("bulk", "64 KiB writes", BULK));
    }

    private static Workload againstRelease(String name, String title, Scenario scenario) {
        return workload(
                "release/" + name,
                "Beside the last release: " + title,
                List.of(both(SMC.toString(), SMC, scenario), both(RELEASED.toString(), RELEASED, scenario)),
                faster("97% of the last release", List.of(RELEASED.toString()), 0.97));
    }

    /** Against epoll alone, since each case has a long warm-up. */
    private static Workload grpc(String name, String threads, Pattern pattern) {
        Scenario scenario = Scenario.of(pattern, 64);
        return workload(
                "grpc/" + name,
                "gRPC unary calls, " + threads,
                List.of(both(SMC.toString(), SMC, scenario), both(EPOLL.toString(), EPOLL, scenario)),
                faster("twice epoll", ON_EPOLL, 2));
    }

    /** SMC at one end, and epoll at the other. */
    private static Workload plainPeer(String name, String title, Scenario scenario) {
        Case server = new Case("smc-server", scenario, EPOLL, SMC, null);
        Case client = new Case("smc-client", scenario, SMC, EPOLL, null);
        return workload(
                "plain/" + name,
                "A plain TCP peer: " + title,
                List.of(server, client, both(EPOLL.toString(), EPOLL, scenario)),
                new Target("as the server, 95% of epoll", Metric.RATE, List.of(server.label()), ON_EPOLL, 0.95),
                new Target("as the client, 95% of epoll", Metric.RATE, List.of(client.label()), ON_EPOLL, 0.95));
    }

    private static Workload idle() {
        List<Case> cases = new ArrayList<>();
        for (int count : new int[] {10, 1000, 9000}) {
            cases.add(both(SMC + "+" + count, SMC, PING_PONG.withIdleConnections(count)));
        }
        List<String> ours = cases.stream().map(Case::label).toList();
        cases.add(both(EPOLL + "+9000", EPOLL, PING_PONG.withIdleConnections(9000)));
        return workload(
                "idle",
                "64 B ping-pong beside idle connections",
                cases,
                new Target("within 10% of each other", Metric.RATE, ours, ours, 0.9));
    }

    private static Workload workload(String name, String title, List<Case> cases, Target... targets) {
        return new Workload(name, title, false, DataPath.SHARED_MEMORY, cases, List.of(targets));
    }

    private static Target faster(String text, List<String> references, double bound) {
        return new Target(text, Metric.RATE, OURS, references, bound);
    }

    private static List<Case> cases(Scenario scenario) {
        return cases(scenario, List.of());
    }

    private static List<Case> cases(Scenario scenario, List<RingShape> rings) {
        List<Case> cases = new ArrayList<>();
        for (Transport transport : List.of(SMC, EPOLL, IO_URING, UNIX)) {
            cases.add(both(transport.toString(), transport, scenario));
        }
        for (RingShape ring : rings) {
            cases.add(new Case(label(ring), scenario, RING, RING, ring));
        }
        return cases;
    }

    static Case both(String label, Transport transport, Scenario scenario) {
        return new Case(label, scenario, transport, transport, null);
    }

    private static List<String> labels(List<RingShape> rings) {
        return rings.stream().map(Workloads::label).toList();
    }

    private static String label(RingShape ring) {
        return ring.slots() ? "ring-slots" : "ring-" + ring.capacity() / KIB + "k";
    }
}
