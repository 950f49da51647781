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

/** Stock systems under the agent, each on the Netty that it brings, with the default settings. */
@FullOnly
class AgentSystemsTest {
    private static final String VERTX = "io.vertx:vertx-core:4.5.27";

    @TempDir
    Path folder;

    @Test
    void shadedGrpcWithTlsAndStreaming() throws Exception {
        Path keys = folder.resolve("keys.p12");
        List<String> keytool = new ArrayList<>(List.of(Child.tool("keytool"), "-keystore", keys.toString()));
        keytool.addAll(
                List.of("-genkeypair -keyalg RSA -dname CN=test -ext san=ip:127.0.0.1 -storepass password".split(" ")));
        new Child(Duration.ofMinutes(1), keytool).succeeds();
        assertMoves("Grpc", "-Dkeys=" + keys, "io.grpc:grpc-netty-shaded:1.85.1", "io.grpc:grpc-stub:1.85.1");
    }

    @Test
    void springBoot35() throws Exception {
        assertMoves(
                "WebFlux", "-Dlogging.level.root=warn", "org.springframework.boot:spring-boot-starter-webflux:3.5.16");
    }

    @Test
    void vertx45() throws Exception {
        assertMoves("VertxEcho", "-Dvertx.cacheDirBase=" + folder, VERTX);
    }

    @Test
    void vertx45BetweenContainers() throws Exception {
        String containers = Checkout.ROOT + "/scripts/containers";
        Needs.containers();
        Process holder = new ProcessBuilder(containers, "hold").start();
        try {
            String[] ids = holder.inputReader().readLine().split(" ");
            assertMoves(
                    List.of(containers, "enter", ids[0]),
                    List.of(containers, "enter", ids[1]),
                    "VertxEcho",
                    List.of("-Dio.nettysmc.sharedDirectory=" + folder, "-Dhost=10.199.0.1"),
                    VERTX);
        } finally {
            holder.destroy();
        }
    }

    @Test
    void zooKeeper() throws Exception {
        assertMoves(
                "Keeper",
                "-Dfolder=" + folder,
                "org.apache.zookeeper:zookeeper:3.9.6",
                "io.dropwizard.metrics:metrics-core:4.1.12.1",
                "org.xerial.snappy:snappy-java:1.1.10.5");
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

    private static void assertMoves(String program, String flag, String... dependencies) throws Exception {
        assertMoves(List.of(), List.of(), program, List.of(flag), dependencies);
    }

    private static void assertMoves(
            List<String> atServer, List<String> atClient, String program, List<String> flags, String... dependencies)
            throws Exception {
        List<String> arguments = new ArrayList<>(flags);
        arguments.add("app." + program);
        Project project = Agent.project(program, dependencies).withSources(program, "Requests");
        Maven.build("compile", List.of(project));
        ClassPath classPath = project.classes().plus(project.jars());
        try (Child server = Agent.java(atServer, classPath, arguments.toArray(String[]::new))) {
            arguments.add(server.port());
            Output client = Agent.java(atClient, classPath, arguments.toArray(String[]::new))
                    .succeeds();
            assertThat(client.text("exact")).isEqualTo("true");
            assertThat(Agent.reported(client, "shared_memory"))
                    .as(client.err())
                    .isGreaterThan(Agent.reported(client, "tcp"));
        }
    }
}
