package io.nettysmc.compatibility;

import static io.nettysmc.compatibility.ClassPath.NETTY;
import static org.assertj.core.api.Assertions.assertThat;

import app.Download;
import app.Traffic;
import io.nettysmc.testsupport.FullOnly;
import io.nettysmc.testsupport.NameServer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Stock applications, each on the Netty that its framework brings. */
@FullOnly
class FrameworksTest {
    private static final String TRANSPORT = "netty-transport-smc";
    private static final String INTEGRATIONS = "netty-transport-smc-integrations";
    private static final int SIZE = 32 << 20;

    private static String fileFlag;
    private static long checksum;

    /** The server has our dependency before the framework's, and the client has it after. */
    private record Application(ClassPath server, ClassPath client) {}

    @BeforeAll
    static void writeFile(@TempDir Path folder) throws IOException {
        byte[] bytes = new byte[SIZE];
        new Random(1).nextBytes(bytes);
        fileFlag = "-Dfile=" + Files.write(folder.resolve("file"), bytes);
        checksum = Download.checksum(bytes);
    }

    @ParameterizedTest(name = "Spring Boot {0}")
    @ValueSource(strings = {"4.0.4", "4.2.0"})
    void spring(String version) throws Exception {
        Application application = build("spring", version, INTEGRATIONS);
        try (Child server = Child.java(application.server(), fileFlag, "app.Main", "server")) {
            String port = server.port();
            assertServesTheJdkClient(port);
            assertBySharedMemory(Child.java(application.client(), "app.Main", "client", port));
        }
    }

    /** The application has no bean for the transport, and its Actuator shows a Boot property at work. */
    @ParameterizedTest(name = "The starter on Spring Boot {0}")
    @MethodSource("bootVersionsForTheStarter")
    void starter(String version) throws Exception {
        Project project = variant("spring", version, "first", "netty-transport-smc-spring-boot-starter")
                .with("last", """
                        <dependency>
                          <groupId>org.springframework.boot</groupId>
                          <artifactId>spring-boot-starter-actuator</artifactId>
                        </dependency>""")
                .withSources("Main", "Download", "Traffic");
        Maven.build("compile", List.of(project));
        ClassPath classPath = project.classes().plus(project.jars());

        try (Child server = Child.java(
                classPath,
                fileFlag,
                "app.Main",
                "server",
                "--io.nettysmc.memory-budget=96 MiB",
                "--management.endpoints.web.exposure.include=metrics")) {
            String port = server.port();
            assertBySharedMemory(Child.java(classPath, "app.Main", "client", port));
            assertThat(get(jdkClient(), port, "/actuator/metrics/netty.smc.memory.max", BodyHandlers.ofString()))
                    .contains("\"value\":" + (double) (96 << 20));
        }
    }

    static List<String> bootVersionsForTheStarter() {
        return List.of("4.0.4", "4.2.0");
    }

    @ParameterizedTest(name = "Vert.x {0}")
    @ValueSource(strings = {"5.0.7", "5.2.3"})
    void vertx(String version) throws Exception {
        Application application = build("vertx", version, INTEGRATIONS);
        try (NameServer names = new NameServer();
                Child server = Child.java(
                        application.server(),
                        fileFlag,
                        "-Ddns=127.0.0.1:" + names.address().getPort(),
                        "app.Main",
                        "server")) {
            String port = server.port();
            assertServesTheJdkClient(port);
            assertBySharedMemory(Child.java(
                    application.client(), "-Ddns=127.0.0.1:" + names.address().getPort(), "app.Main", "client", port));
        }
        assertThat(application.client().names()).noneMatch(jar -> jar.contains("epoll"));
    }

    @ParameterizedTest(name = "grpc-netty {0}")
    @ValueSource(strings = {"1.83.0", "1.85.1"})
    void grpc(String version) throws Exception {
        Application application = build("grpc", version, TRANSPORT);
        try (Child server = Child.java(application.server(), fileFlag, "app.Main", "server")) {
            String port = server.port();
            Output plain = Child.java(application.client(), "app.Main", "plain-client", port)
                    .succeeds();
            assertThat(plain.number("checksum")).isEqualTo(checksum);
            assertBySharedMemory(Child.java(application.client(), "app.Main", "client", port));
        }
    }

    /** Builds it with the artifact that it needs, and checks that neither of ours, in either place, moves its Netty. */
    private static Application build(String framework, String version, String needed) throws Exception {
        Project without = new Project(framework, version).with("version", version);
        Project first = variant(framework, version, "first", needed).withSources("Main", "Download", "Traffic");
        Project last = variant(framework, version, "last", needed);
        String other = needed.equals(TRANSPORT) ? INTEGRATIONS : TRANSPORT;
        List<Project> all = List.of(
                without,
                first,
                last,
                variant(framework, version, "first", other),
                variant(framework, version, "last", other));
        Maven.build("compile", all);
        for (Project project : all.subList(1, all.size())) {
            assertThat(project.jars().only(NETTY).names())
                    .as("the Netty of %s", project.name())
                    .containsExactlyInAnyOrderElementsOf(
                            without.jars().only(NETTY).names());
        }
        return new Application(
                first.classes().plus(first.jars()), first.classes().plus(last.jars()));
    }

    private static Project variant(String framework, String version, String place, String artifact) {
        return new Project(framework, version, place, artifact)
                .with("version", version)
                .withDependency(place, artifact);
    }

    private static void assertBySharedMemory(Child client) throws Exception {
        Output output = client.succeeds();
        assertThat(output.number("checksum")).as("%s", output).isEqualTo(checksum);
        assertThat(output.text("path")).as("%s", output).isEqualTo("SHARED_MEMORY");
        assertThat(output.number("fileByFabric")).as("%s", output).isGreaterThanOrEqualTo(Traffic.LEAST_BY_FABRIC);
    }

    /** The server's deadline also ends a request that hangs. */
    private static void assertServesTheJdkClient(String port) throws Exception {
        HttpClient client = jdkClient();
        assertThat(Download.checksum(get(client, port, Download.FILE, BodyHandlers.ofByteArray())))
                .isEqualTo(checksum);
        assertThat(get(client, port, Download.TRAFFIC, BodyHandlers.ofString())).contains("path=TCP");
    }

    private static HttpClient jdkClient() {
        return HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .build();
    }

    private static <T> T get(HttpClient client, String port, String path, BodyHandler<T> body) throws Exception {
        return client.send(
                        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                                .build(),
                        body)
                .body();
    }
}
