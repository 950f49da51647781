package io.nettysmc.benchmarks.plan;

import static io.nettysmc.benchmarks.load.Transport.AGENT;
import static io.nettysmc.benchmarks.load.Transport.PLAIN;
import static io.nettysmc.benchmarks.plan.Workloads.KIB;
import static io.nettysmc.benchmarks.plan.Workloads.both;
import static io.nettysmc.benchmarks.plan.Workloads.workload;

import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Scenario.Pattern;
import io.nettysmc.benchmarks.load.Stock;
import io.nettysmc.benchmarks.load.Transport;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Stock systems that echo 1 KiB, with the agent and without. Each side has one pair of JVMs for all its loads. */
public final class SystemWorkloads {
    /** The first part of each workload's name. */
    public static final String FAMILY = "systems";

    /** The loads, each the end of a case's label. */
    public static final String ALONE = "/1";

    public static final String SATURATED = "/16";
    public static final String PACED = "/paced";

    private static final int CALLERS = 16;
    private static final int MODERATE_RATE = 2000;

    private SystemWorkloads() {}

    public static List<Workload> all() {
        Stock grpc = new Stock("Grpc", "Grpc", Map.of());
        return List.of(
                // By default the producer holds each record for 5 ms, and so sets the pace whatever the transport.
                system(
                        "kafka",
                        "Kafka, from the producer to the consumer",
                        new Stock("Kafka", "Kafka", Map.of("linger.ms", "0"))),
                system(
                        "tomcat",
                        "Spring Boot on Tomcat, and the JDK's HttpClient",
                        new Stock("Tomcat", "JdkHttp", Map.of())),
                system("grpc", "gRPC's blocking calls, on its thread pool", grpc),
                system("webflux", "Spring Boot's WebFlux, and WebClient", new Stock("WebFlux", "WebFlux", Map.of())),
                system("artemis", "Artemis, from a JMS send to its receipt", new Stock("Artemis", "Artemis", Map.of())),
                system("hazelcast", "Hazelcast, a set and a get", new Stock("Hazelcast", "Hazelcast", Map.of())),
                workload(
                        FAMILY + "/noise",
                        "gRPC against itself, with no agent on either side",
                        sides("again", PLAIN, grpc)));
    }

    private static Workload system(String name, String title, Stock stock) {
        return workload(
                FAMILY + '/' + name,
                title,
                sides(AGENT.toString(), AGENT, stock),
                noLoss("with one caller", Metric.RATE, ALONE),
                noLoss("with 16 callers", Metric.RATE, SATURATED),
                noLoss("in p99, at 2,000 a second", Metric.P99, PACED),
                Target.count("90% of the bytes by ring", Metric.FABRIC_SHARE, List.of(AGENT + SATURATED), 0.9));
    }

    private static Target noLoss(String how, Metric metric, String load) {
        return new Target("no loss " + how, metric, List.of(AGENT + load), List.of(PLAIN + load), 1);
    }

    /** The two sides of each load stand next to each other, and so take their turns one after the other. */
    private static List<Case> sides(String subject, Transport transport, Stock stock) {
        Scenario alone = Scenario.of(Pattern.PING_PONG, KIB).on(stock);
        Scenario saturated = alone.withConnections(CALLERS);
        return Stream.of(
                        Map.entry(ALONE, alone),
                        Map.entry(SATURATED, saturated),
                        Map.entry(PACED, saturated.withRate(MODERATE_RATE)))
                .flatMap(load -> Stream.of(
                        both(subject + load.getKey(), transport, load.getValue()),
                        both(PLAIN + load.getKey(), PLAIN, load.getValue())))
                .toList();
    }
}
