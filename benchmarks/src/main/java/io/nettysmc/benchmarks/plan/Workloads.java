package io.nettysmc.benchmarks.plan;

import static io.nettysmc.benchmarks.load.Transport.AERON;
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
import java.util.stream.Stream;

/** The workloads in which shared memory should lead, and what the other lists of workloads share. */
public final class Workloads {
    static final int KIB = 1024;
    static final Scenario PING_PONG = Scenario.of(Pattern.PING_PONG, 64);
    static final Scenario STREAM = Scenario.of(Pattern.STREAM, 64);
    static final Scenario MANY = PING_PONG.withConnections(256);
    static final Scenario BULK = Scenario.of(Pattern.STREAM, 64 * KIB);
    static final Scenario HTTP = Scenario.of(Pattern.HTTP, 64).withConnections(64);

    static final List<String> OURS = List.of(SMC.toString());
    static final List<String> ON_EPOLL = List.of(EPOLL.toString());
    private static final List<String> PEERS = List.of(EPOLL.toString(), IO_URING.toString(), UNIX.toString());
    private static final List<RingShape> SMALL_MESSAGE_RINGS =
            List.of(new RingShape(256 * KIB, false), new RingShape(256 * KIB, true));
    private static final List<RingShape> BULK_RINGS = List.of(
            new RingShape(256 * KIB, false), new RingShape(1024 * KIB, false), new RingShape(8192 * KIB, false));

    private Workloads() {}

    /** The workloads in the order of a full run. */
    public static List<Workload> all() {
        Target threeTimesEpoll = faster("3 times epoll", ON_EPOLL, 3);
        return List.of(
                workload(
                        "pingpong",
                        "64 B ping-pong, one connection",
                        withAeron(cases(PING_PONG, SMALL_MESSAGE_RINGS)),
                        faster("25 times the best peer", PEERS, 25),
                        faster("70% of Aeron", List.of(AERON.toString()), 0.7),
                        Target.count("at most 0.01 sleeps and doorbells", Metric.SLEEPS_AND_DOORBELLS, OURS, 0.01)),
                workload(
                                "one-core",
                                "64 B ping-pong, both JVMs on one core",
                                cases(PING_PONG),
                                faster("ahead of the best peer", PEERS, 1),
                                new Target("p99 below the best peer's", Metric.P99, OURS, PEERS, 1))
                        .on(Workload.Host.ONE_CORE),
                workload(
                        "stream",
                        "64 B writeAndFlush, one way",
                        withAeron(cases(STREAM, SMALL_MESSAGE_RINGS)),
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
                grpc("pool", "on gRPC's thread pool", Pattern.GRPC));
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
                cases(scenario, SMC, RELEASED),
                faster("97% of the last release", List.of(RELEASED.toString()), 0.97));
    }

    /** Against epoll alone, since each case has a long warm-up. */
    private static Workload grpc(String name, String threads, Pattern pattern) {
        return workload(
                "grpc/" + name,
                "gRPC unary calls, " + threads,
                cases(Scenario.of(pattern, 64), SMC, EPOLL),
                faster("twice epoll", ON_EPOLL, 2));
    }

    /** {@code ours} at either end with {@code plain} at the other, beside {@code plain} at both. */
    static Workload plainPeer(
            String name, String title, Scenario scenario, Transport ours, Transport plain, int percent) {
        Case server = new Case("smc-server", scenario, plain, ours, null);
        Case client = new Case("smc-client", scenario, ours, plain, null);
        List<String> reference = List.of(plain.toString());
        String bound = percent + "% of " + plain;
        return workload(
                name,
                "A plain TCP peer: " + title,
                List.of(server, client, both(plain.toString(), plain, scenario)),
                new Target("as the server, " + bound, Metric.RATE, List.of(server.label()), reference, percent / 100.0),
                new Target(
                        "as the client, " + bound, Metric.RATE, List.of(client.label()), reference, percent / 100.0));
    }

    static Workload workload(String name, String title, List<Case> cases, Target... targets) {
        return new Workload(name, title, Workload.Host.QUIET, DataPath.SHARED_MEMORY, cases, List.of(targets));
    }

    static Target faster(String text, List<String> references, double bound) {
        return new Target(text, Metric.RATE, OURS, references, bound);
    }

    private static List<Case> cases(Scenario scenario) {
        return cases(scenario, List.of());
    }

    static List<Case> cases(Scenario scenario, Transport first, Transport... others) {
        return Stream.concat(Stream.of(first), Stream.of(others))
                .map(transport -> both(transport.toString(), transport, scenario))
                .toList();
    }

    private static List<Case> withAeron(List<Case> cases) {
        return Stream.concat(cases.stream(), cases(cases.get(0).scenario(), AERON).stream())
                .toList();
    }

    private static List<Case> cases(Scenario scenario, List<RingShape> rings) {
        List<Case> cases = new ArrayList<>(cases(scenario, SMC, EPOLL, IO_URING, UNIX));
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
