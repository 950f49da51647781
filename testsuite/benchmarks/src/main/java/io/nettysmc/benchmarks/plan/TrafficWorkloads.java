package io.nettysmc.benchmarks.plan;

import static io.nettysmc.benchmarks.load.Transport.EPOLL;
import static io.nettysmc.benchmarks.load.Transport.SMC;
import static io.nettysmc.benchmarks.plan.Workloads.BULK;
import static io.nettysmc.benchmarks.plan.Workloads.HTTP;
import static io.nettysmc.benchmarks.plan.Workloads.KIB;
import static io.nettysmc.benchmarks.plan.Workloads.MANY;
import static io.nettysmc.benchmarks.plan.Workloads.ON_EPOLL;
import static io.nettysmc.benchmarks.plan.Workloads.OURS;
import static io.nettysmc.benchmarks.plan.Workloads.PING_PONG;
import static io.nettysmc.benchmarks.plan.Workloads.STREAM;
import static io.nettysmc.benchmarks.plan.Workloads.both;
import static io.nettysmc.benchmarks.plan.Workloads.cases;
import static io.nettysmc.benchmarks.plan.Workloads.faster;
import static io.nettysmc.benchmarks.plan.Workloads.workload;

import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Scenario.Pattern;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The workloads in which moving could lose to TCP: short connections, busy hosts, plain peers and large numbers. */
public final class TrafficWorkloads {
    private static final Target NO_LOSS = faster("95% of epoll", ON_EPOLL, 0.95);
    private static final Target TWICE = faster("twice epoll", ON_EPOLL, 2);
    private static final Scenario CONNECT = Scenario.of(Pattern.CONNECT, 64);

    private TrafficWorkloads() {}

    /** The workloads in the order of a full run, with {@code rate} requests a second in {@code paced}. */
    public static List<Workload> all(int rate) {
        List<Workload> all = new ArrayList<>();
        all.addAll(lifetimes("connect/", "Connect, ", 1, TWICE));
        all.addAll(lifetimes("connect-8/", "Eight at a time: connect, ", 8, faster("1.5 times epoll", ON_EPOLL, 1.5)));
        all.addAll(List.of(
                busy("loops", "on the loops", Pattern.PING_PONG, TWICE),
                busy(
                        "pool",
                        "with 10 us of work on a pool",
                        Pattern.PING_PONG_ON_POOL,
                        faster("1.2 times epoll", ON_EPOLL, 1.2)),
                paced("paced", rate, 1.2),
                paced("load/10k", 10_000, 1),
                paced("load/30k", 30_000, 1),
                plainPeer("pingpong", "64 B ping-pong", PING_PONG, 95),
                plainPeer("stream", "64 B writeAndFlush", STREAM, 95),
                plainPeer("many", "256 connections", MANY, 95),
                plainPeer("bulk", "64 KiB writes", BULK, 95),
                plainPeer("http", "HTTP/1.1", HTTP, 98),
                plainPeer("connect", "connect, 100 exchanges, close", CONNECT.withExchanges(100), 95),
                idle(),
                besideEpoll(
                        "scale/loops",
                        "64 B ping-pong, 4,096 connections on 128 loops at each end",
                        PING_PONG.withConnections(4096).withLoops(128),
                        NO_LOSS,
                        new Target("95% of epoll in every round", Metric.WORST_ROUND, OURS, ON_EPOLL, 0.95),
                        new Target("at most 1.15 times epoll's descriptors", Metric.DESCRIPTORS, OURS, ON_EPOLL, 1.15)),
                besideEpoll(
                        "scale/turnover",
                        "64 B ping-pong on 512 of 10,000 connections, 64 of them new in each round",
                        PING_PONG
                                .withConnections(512)
                                .withIdleConnections(10_000 - 512)
                                .withTurnover(64),
                        NO_LOSS,
                        Target.count("95% of the bytes by ring", Metric.FABRIC_SHARE, OURS, 0.95),
                        Target.count(
                                "at most one upgrade for each activation", Metric.UPGRADES_PER_ACTIVATION, OURS, 1))));
        return all;
    }

    private static List<Workload> lifetimes(String name, String title, int atATime, Target ofLongOnes) {
        List<Workload> all = new ArrayList<>();
        Scenario small = CONNECT.withConnections(atATime);
        for (int exchanges : new int[] {1, 3, 10, 20, 40, 100, 1000}) {
            all.add(besideEpoll(
                    name + exchanges,
                    title + exchanges + " small exchanges, close",
                    small.withExchanges(exchanges),
                    exchanges < 100 ? NO_LOSS : ofLongOnes));
        }
        all.add(besideEpoll(
                name + "mixed",
                title + "1 to 511 small exchanges, close",
                small.withExchanges(Scenario.MIXED),
                NO_LOSS));
        for (int kib : new int[] {20, 200, 2000, 20_000, 30_000, 60_000}) {
            all.add(besideEpoll(
                    name + kib + "k",
                    title + "one echo of " + kib + " KiB, close",
                    Scenario.of(Pattern.CONNECT, kib * KIB).withConnections(atATime),
                    NO_LOSS));
        }
        return all;
    }

    private static Workload besideEpoll(String name, String title, Scenario scenario, Target... targets) {
        return workload(name, title, cases(scenario, SMC, EPOLL), targets);
    }

    private static Workload busy(String name, String where, Pattern pattern, Target target) {
        return besideEpoll(
                        "busy/" + name,
                        "Beside busy processes: 16 connections on 2 loops, " + where,
                        Scenario.of(pattern, 64).withConnections(16).withLoops(2),
                        target)
                .on(Workload.Host.BUSY);
    }

    private static Workload paced(String name, int rate, double bound) {
        return besideEpoll(
                name,
                String.format(Locale.ROOT, "64 B ping-pong at %,d requests a second", rate),
                Scenario.of(Pattern.PACED, 64).withRate(rate),
                new Target("CPU at most " + bound + " times epoll's", Metric.CPU, OURS, ON_EPOLL, bound),
                new Target("p99 at most epoll's", Metric.P99, OURS, ON_EPOLL, 1));
    }

    /** SMC at one end, and epoll at the other. */
    private static Workload plainPeer(String name, String title, Scenario scenario, int percent) {
        return Workloads.plainPeer("plain/" + name, title, scenario, SMC, EPOLL, percent);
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
                new Target("95% of the rate beside 10", Metric.RATE, ours.subList(1, 3), ours.subList(0, 1), 0.95));
    }
}
