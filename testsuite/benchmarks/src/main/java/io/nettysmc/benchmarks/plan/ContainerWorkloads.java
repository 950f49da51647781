package io.nettysmc.benchmarks.plan;

import static io.nettysmc.benchmarks.load.Transport.EPOLL;
import static io.nettysmc.benchmarks.load.Transport.SMC;
import static io.nettysmc.benchmarks.plan.Workloads.BULK;
import static io.nettysmc.benchmarks.plan.Workloads.HTTP;
import static io.nettysmc.benchmarks.plan.Workloads.ON_EPOLL;
import static io.nettysmc.benchmarks.plan.Workloads.PING_PONG;
import static io.nettysmc.benchmarks.plan.Workloads.both;
import static io.nettysmc.benchmarks.plan.Workloads.cases;
import static io.nettysmc.benchmarks.plan.Workloads.faster;
import static io.nettysmc.benchmarks.plan.Workloads.plainPeer;
import static io.nettysmc.benchmarks.plan.Workloads.workload;

import io.nettysmc.benchmarks.load.Scenario;
import java.util.ArrayList;
import java.util.List;

/** Between two sets of namespaces that have a shared directory. Epoll uses the veth pair that joins them. */
public final class ContainerWorkloads {
    private static final String LOCAL = "smc-local";

    private ContainerWorkloads() {}

    public static List<Workload> all() {
        return List.of(
                besideOneNamespace("pingpong", "64 B ping-pong", PING_PONG),
                besideOneNamespace("bulk", "64 KiB writes", BULK),
                connect(1),
                connect(100),
                connect(1000),
                plainPeer("containers/plain", "HTTP/1.1 between containers", HTTP.betweenContainers(), SMC, EPOLL, 95));
    }

    private static Workload besideOneNamespace(String name, String title, Scenario scenario) {
        List<Case> cases = new ArrayList<>(cases(scenario.betweenContainers(), SMC, EPOLL));
        cases.add(both(LOCAL, SMC, scenario));
        return workload(
                "containers/" + name,
                "Between containers: " + title,
                cases,
                faster("90% of the rate within one namespace", List.of(LOCAL), 0.9));
    }

    private static Workload connect(int exchanges) {
        Scenario scenario = Scenario.of(Scenario.Pattern.CONNECT, 64).withExchanges(exchanges);
        return workload(
                "containers/connect-" + exchanges,
                "Between containers: connect, " + exchanges + " small exchanges, close",
                cases(scenario.betweenContainers(), SMC, EPOLL),
                faster("95% of epoll", ON_EPOLL, 0.95));
    }
}
