package io.nettysmc.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import app.Traffic;
import io.nettysmc.testsupport.Checkout;
import io.nettysmc.testsupport.FullOnly;
import io.nettysmc.testsupport.Needs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Stock systems under the agent, each with the libraries that it brings, and with the default settings. */
@FullOnly
class AgentSystemsTest {
    private static final String CONTAINERS = Checkout.ROOT + "/scripts/containers";

    @TempDir
    Path folder;

    @ParameterizedTest(name = "{0}, called by {1}")
    @CsvSource({
        "Kafka, Kafka",
        "Tomcat, JdkHttp",
        "Tomcat, ApacheHttp",
        "Tomcat, WebFlux",
        "Undertow, ApacheHttp",
        "WebFlux, WebFlux",
        "Vertx, Vertx",
        "Artemis, Artemis",
        "Hazelcast, Hazelcast",
        "ZooKeeper, ZooKeeper"
    })
    void inOneNetworkNamespace(String server, String client) throws Exception {
        assertMoves(server, client, /* apart= */ false);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Kafka", "Grpc"})
    void withTls(String system) throws Exception {
        Path keys = folder.resolve("keys.p12");
        List<String> keytool = new ArrayList<>(List.of(Child.tool("keytool"), "-keystore", keys.toString()));
        keytool.addAll(
                List.of("-genkeypair -keyalg RSA -dname CN=test -ext san=ip:127.0.0.1 -storepass password".split(" ")));
        new Child(Duration.ofMinutes(1), keytool).succeeds();
        assertMoves(system, system, /* apart= */ false, "-Dkeys=" + keys);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Kafka", "Vertx"})
    void betweenContainers(String system) throws Exception {
        Path directory = Files.createDirectory(folder.resolve("shared"));
        assertMoves(system, system, /* apart= */ true, "-Dio.nettysmc.sharedDirectory=" + directory);
    }

    /** Each executor's report is in its log, under Spark's home. */
    @Test
    void spark35() throws Exception {
        Project project = Agent.project("Shuffle", "org.apache.spark:spark-core_2.12:3.5.10")
                .withSources("Shuffle");
        Maven.build("compile", List.of(project));
        Files.createDirectory(folder.resolve("jars"));
        List<String> command = new ArrayList<>(List.of(
                "env",
                "SPARK_HOME=" + folder,
                "SPARK_LOCAL_IP=127.0.0.1",
                "SPARK_LOCAL_HOSTNAME=127.0.0.1",
                "SPARK_SCALA_VERSION=2.12",
                Child.tool("java"),
                "--add-exports=java.base/sun.nio.ch=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-Xmx1g",
                "-Dexecutor=-XX:TieredStopAtLevel=1 " + String.join(" ", Agent.FLAGS)));
        command.addAll(Agent.FLAGS);
        command.addAll(List.of("-cp", project.classes().plus(project.jars()).toString(), "app.Shuffle"));
        assertThat(new Child(Duration.ofMinutes(5), command).succeeds().text("exact"))
                .isEqualTo("true");

        try (Stream<Path> files = Files.walk(folder)) {
            assertThat(files.filter(file -> file.endsWith("stderr")))
                    .hasSize(2)
                    .allSatisfy(log -> assertThat(
                                    Agent.reported(new Output("", Files.readString(log)), "shared_memory"))
                            .isGreaterThan(Traffic.LEAST_BY_FABRIC));
        }
    }

    /** Neither end can reach anything but the other, whatever its libraries try. */
    private void assertMoves(String server, String client, boolean apart, String... flags) throws Exception {
        Needs.containers();
        List<String> all = new ArrayList<>(List.of(flags));
        all.add("-Djava.io.tmpdir=" + folder);
        Process holder = new ProcessBuilder(CONTAINERS, "hold").start();
        try {
            String[] ids = holder.inputReader().readLine().split(" ");
            var places = new StockPair.Places(
                    apart ? "10.199.0.1" : "127.0.0.1",
                    List.of(CONTAINERS, "enter", ids[0]),
                    List.of(CONTAINERS, "enter", ids[apart ? 1 : 0]),
                    all);
            try (StockPair pair = new StockPair(server, client, places)) {
                pair.assertMovesAndObeysTheSwitch("shared_memory");
            }
        } finally {
            holder.destroy();
        }
    }
}
