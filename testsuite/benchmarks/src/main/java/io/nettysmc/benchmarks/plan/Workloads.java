package io.nettysmc.benchmarks.plan;

import static io.nettysmc.benchmarks.load.Transport.EPOLL;
import static io.nettysmc.benchmarks.load.Transport.SMC;

import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Scenario.Pattern;
import io.nettysmc.benchmarks.load.Transport;
import io.nettysmc.channel.DataPath;
import java.util.List;
import java.util.stream.Stream;

/** What the lists of workloads share. */
final class Workloads {
    static final int KIB = 1024;
    static final Scenario PING_PONG = Scenario.of(Pattern.PING_PONG, 64);
    static final Scenario STREAM = Scenario.of(Pattern.STREAM, 64);
    static final Scenario MANY = PING_PONG.withConnections(256);
    static final Scenario BULK = Scenario.of(Pattern.STREAM, 64 * KIB);
    static final Scenario HTTP = Scenario.of(Pattern.HTTP, 64).withConnections(64);

    static final List<String> OURS = List.of(SMC.toString());
    static final List<String> ON_EPOLL = List.of(EPOLL.toString());

    private Workloads() {}

    /** {@code ours} at either end with {@code plain} at the other, beside {@code plain} at both. */
    static Workload plainPeer(
            String name, String title, Scenario scenario, Transport ours, Transport plain, int percent) {
        Case server = new Case("smc-server", scenario, plain, ours);
        Case client = new Case("smc-client", scenario, ours, plain);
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

    static List<Case> cases(Scenario scenario, Transport first, Transport... others) {
        return Stream.concat(Stream.of(first), Stream.of(others))
                .map(transport -> both(transport.toString(), transport, scenario))
                .toList();
    }

    static Case both(String label, Transport transport, Scenario scenario) {
        return new Case(label, scenario, transport, transport);
    }
}
