package io.nettysmc.benchmarks.plan;

import static io.nettysmc.benchmarks.load.Transport.AGENT;
import static io.nettysmc.benchmarks.load.Transport.PLAIN;
import static io.nettysmc.benchmarks.plan.Workloads.PING_PONG;
import static io.nettysmc.benchmarks.plan.Workloads.cases;
import static io.nettysmc.benchmarks.plan.Workloads.plainPeer;
import static io.nettysmc.benchmarks.plan.Workloads.workload;

import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Scenario.Pattern;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Programs on the JDK's own sockets, with the agent and without. */
public final class SocketWorkloads {
    private static final int NO_LOSS_PERCENT = 97;

    private SocketWorkloads() {}

    /** Those that this JDK can run: virtual threads need Java 21. */
    public static List<Workload> all() {
        List<Workload> all = new ArrayList<>(withEachPeer("blocking", "64 B ping-pong on a Socket", PING_PONG, 10));
        if (Runtime.version().feature() >= 21) {
            all.addAll(withEachPeer(
                    "virtual", "64 B ping-pong on a Socket, on virtual threads", PING_PONG.onVirtualThreads(), 10));
        }
        all.add(atBothEnds("threads", "16 Sockets, each with a thread at each end", PING_PONG.withConnections(16), 1));
        all.addAll(withEachPeer(
                "pool",
                "16 Sockets, to a selector whose pool reads and writes",
                Scenario.of(Pattern.PING_PONG_ON_POOL, 64).withConnections(16),
                1.3));
        all.add(atBothEnds(
                "connect",
                "a Socket connects, makes one small exchange, and closes",
                Scenario.of(Pattern.CONNECT, 64),
                NO_LOSS_PERCENT / 100.0));
        return all;
    }

    private static List<Workload> withEachPeer(String name, String title, Scenario scenario, double bound) {
        return List.of(
                atBothEnds(name, title, scenario, bound),
                plainPeer("sockets/plain-" + name, title, scenario, AGENT, PLAIN, NO_LOSS_PERCENT));
    }

    private static Workload atBothEnds(String name, String title, Scenario scenario, double bound) {
        return workload(
                "sockets/" + name,
                "Under the agent: " + title,
                cases(scenario, AGENT, PLAIN),
                new Target(
                        String.format(Locale.ROOT, "%.2g times the same without it", bound),
                        Metric.RATE,
                        List.of(AGENT.toString()),
                        List.of(PLAIN.toString()),
                        bound));
    }
}
