package io.nettysmc.benchmarks.plan;

import static io.nettysmc.benchmarks.load.Transport.AGENT_EPOLL;
import static io.nettysmc.benchmarks.load.Transport.AGENT_NIO;
import static io.nettysmc.benchmarks.load.Transport.EPOLL;
import static io.nettysmc.benchmarks.load.Transport.NIO;
import static io.nettysmc.benchmarks.load.Transport.SMC;
import static io.nettysmc.benchmarks.plan.Workloads.BULK;
import static io.nettysmc.benchmarks.plan.Workloads.HTTP;
import static io.nettysmc.benchmarks.plan.Workloads.ON_EPOLL;
import static io.nettysmc.benchmarks.plan.Workloads.OURS;
import static io.nettysmc.benchmarks.plan.Workloads.PING_PONG;
import static io.nettysmc.benchmarks.plan.Workloads.cases;
import static io.nettysmc.benchmarks.plan.Workloads.plainPeer;
import static io.nettysmc.benchmarks.plan.Workloads.workload;

import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Scenario.Pattern;
import io.nettysmc.benchmarks.load.Transport;
import java.util.List;

/** Programs on Netty's own transports, under the agent. */
public final class AgentWorkloads {
    private AgentWorkloads() {}

    public static List<Workload> all() {
        List<String> onEpoll = List.of(AGENT_EPOLL.toString());
        return List.of(
                besideTheChannel("pingpong", "64 B ping-pong", PING_PONG, 85),
                besideTheChannel("bulk", "64 KiB writes", BULK, 90),
                workload(
                        "agent/grpc",
                        "Under the agent: grpc-netty-shaded's unary calls, on its thread pool",
                        cases(Scenario.of(Pattern.GRPC_SHADED, 64), AGENT_EPOLL, EPOLL),
                        new Target("twice the same without it", Metric.RATE, onEpoll, ON_EPOLL, 2)),
                plainPeer("agent/plain-epoll", "HTTP/1.1 on epoll, under the agent", HTTP, AGENT_EPOLL, EPOLL, 97),
                plainPeer("agent/plain-nio", "HTTP/1.1 on NIO, under the agent", HTTP, AGENT_NIO, NIO, 97),
                workload(
                        "agent/start",
                        "Under the agent: from the start of a JVM to the end of its first exchange",
                        cases(Scenario.of(Pattern.START, 64), AGENT_EPOLL, EPOLL, AGENT_NIO, NIO),
                        addedTime(AGENT_EPOLL, EPOLL),
                        addedTime(AGENT_NIO, NIO)));
    }

    private static Workload besideTheChannel(String name, String title, Scenario scenario, int percent) {
        return workload(
                "agent/" + name,
                "Under the agent: " + title,
                cases(scenario, AGENT_EPOLL, AGENT_NIO, SMC),
                shareOfTheChannel(AGENT_EPOLL, percent),
                shareOfTheChannel(AGENT_NIO, percent));
    }

    private static Target shareOfTheChannel(Transport agent, int percent) {
        return new Target(percent + "% of the channel", Metric.RATE, List.of(agent.toString()), OURS, percent / 100.0);
    }

    private static Target addedTime(Transport with, Transport without) {
        return new Target(
                "at most 0.3 s more", Metric.ADDED_SECONDS, List.of(with.toString()), List.of(without.toString()), 0.3);
    }
}
