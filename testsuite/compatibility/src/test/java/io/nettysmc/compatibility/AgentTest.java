package io.nettysmc.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import app.Stock;
import io.nettysmc.testsupport.Checkout;
import io.nettysmc.testsupport.FullOnly;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.zip.ZipEntry;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link Stock} in two JVMs under the agent, and what keeps the agent out. */
class AgentTest {
    private static final String STOCK = Stock.class.getName();
    private static final Map<String, Project> NETTYS = Map.of(
            "4.1", Agent.project("4.1", Agent.epollOf("4.1.138.Final")).withSources("Stock"),
            "4.2", Agent.project("4.2", Agent.epollOf(Project.DEFAULT_NETTY)).withSources("Stock"));

    @TempDir
    Path folder;

    @BeforeAll
    static void build() throws Exception {
        Maven.build("compile", NETTYS.values());
    }

    @ParameterizedTest
    @CsvSource({"4.1,nio,-1", "4.1,epoll,5", "4.2,nio,5", "4.2,epoll,-1"})
    void followsItsChannelBetweenLoops(String netty, String transport, int linger) throws Exception {
        Output client = exchange(on(netty), transport, "-Dlinger=" + linger);
        assertOnSharedMemory(client);
        assertThat(Agent.reported(client, "upgrades")).as("it keeps its rings").isOne();
    }

    /** The oldest, and those on each side of a change to the natives that are hooked. */
    @FullOnly
    @ParameterizedTest
    @ValueSource(strings = {"4.1.60.Final", "4.1.75.Final", "4.1.76.Final", "4.1.86.Final"})
    void movesTheEpollOfAnOldNetty(String netty) throws Exception {
        Project project = Agent.project(netty, Agent.epollOf(netty)).withSources("Stock");
        Maven.build("compile", List.of(project));

        assertOnSharedMemory(exchange(project.classes().plus(project.jars()), "epoll", "-Dlinger=-1"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"nio", "epoll"})
    void servesAPlainPeer(String transport) throws Exception {
        try (Child server = Agent.java(on("4.1"), STOCK, transport)) {
            assertExact(Child.java(on("4.1"), STOCK, transport, server.port()));
            assertAdoptedOnTcp(server.succeeds());
        }
        try (Child server = Child.java(on("4.1"), STOCK, transport)) {
            assertAdoptedOnTcp(assertExact(Agent.java(on("4.1"), STOCK, transport, server.port())));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"nio", "epoll"})
    void worksBesideAnAgentThatRewritesTheSameClasses(String transport) throws Exception {
        Output client = exchange(
                on("4.2").plus(ClassPath.PROGRAMS).plus(ClassPath.OWN.only("asm-")),
                transport,
                otherAgent("retransform"));
        assertThat(client.number("retransformed")).isGreaterThanOrEqualTo(4);
        assertOnSharedMemory(client);
    }

    @ParameterizedTest
    @CsvSource({
        "epoll,unknown-native,the epoll of io.netty stays on TCP: channel/unix/Socket: the native method",
        "nio,rename-site,everything but Netty's epoll stays on TCP: this JDK lacks"
    })
    void aHookThatCannotBePlacedLeavesTheProgramOnTcp(String transport, String handling, String line) throws Exception {
        ClassPath classPath = on("4.2").plus(ClassPath.PROGRAMS).plus(ClassPath.OWN.only("asm-"));
        try (Child server = Agent.java(on("4.2"), STOCK, transport)) {
            Output client = assertExact(
                    Child.java(classPath, otherAgent(handling), Checkout.AGENT_FLAG, STOCK, transport, server.port()));
            assertThat(client.err()).containsOnlyOnce(line);
            assertAdoptedOnTcp(server.succeeds());
        }
    }

    /** Java 25 loads one of the hooked classes as soon as anything reads a file. */
    @Test
    void hooksClassesOfTheJdkThatWereLoadedBeforeIt() throws Exception {
        ClassPath classPath = on("4.2").plus(ClassPath.PROGRAMS).plus(ClassPath.OWN.only("asm-"));
        try (Child server = Agent.java(on("4.2"), STOCK, "nio")) {
            assertExact(
                    Child.java(classPath, otherAgent("load-early"), Checkout.AGENT_FLAG, STOCK, "nio", server.port()));
            assertOnSharedMemory(server.succeeds());
        }
    }

    @Test
    void meetsTheChannelAndLeavesItAlone() throws Exception {
        try (Child server = Agent.java(on("4.1"), STOCK, "epoll")) {
            Output client = Agent.java(ClassPath.OWN, "app.Peer", "127.0.0.1", server.port())
                    .succeeds();
            assertThat(client.text("path")).isEqualTo("SHARED_MEMORY");
            assertThat(client.number("received")).isEqualTo(client.number("sent"));
            assertThat(Agent.reported(client, "tcp")).isZero();
            assertOnSharedMemory(server.succeeds());
        }
    }

    @Test
    void splices() throws Exception {
        assertOnSharedMemory(exchange(on("4.2"), "epoll", "-Dsplice=true"));
    }

    @Test
    void aBadSettingLeavesTheProgramOnTcp() throws Exception {
        assertThat(exchange(on("4.2"), "epoll", "-Dio.nettysmc.upgrade=always").err())
                .contains("everything stays on TCP", "io.nettysmc.upgrade: always (expected: one of")
                .doesNotContain("hooked");
    }

    @Test
    void putsOneClassOnTheClassPath() throws IOException {
        try (JarFile jar = new JarFile(Checkout.AGENT_JAR.toFile())) {
            assertThat(jar.stream()
                            .map(ZipEntry::getName)
                            .filter(name -> name.endsWith(".class") && !name.startsWith("smc-agent/")))
                    .containsExactly("io/nettysmc/agent/Premain.class");
        }
    }

    @Test
    void runReachesEveryJvmAndPassesOnTheStatus() throws Exception {
        Output output = new Child(
                        Duration.ofMinutes(5),
                        List.of(Checkout.ROOT + "/smc", "run", "sh", "-c", "java -version; exit 7"))
                .exitsWith(7);
        assertThat(output.err()).contains("smc-agent: hooked");
    }

    private static ClassPath on(String netty) throws IOException {
        return NETTYS.get(netty).classes().plus(NETTYS.get(netty).jars());
    }

    private String otherAgent(String handling) throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
        manifest.getMainAttributes().putValue("Premain-Class", "app.OtherAgent");
        manifest.getMainAttributes().putValue("Can-Retransform-Classes", "true");
        Path jar = folder.resolve("other.jar");
        new JarOutputStream(Files.newOutputStream(jar), manifest).close();
        return "-javaagent:" + jar + '=' + handling;
    }

    private static Output exchange(ClassPath classPath, String transport, String flag) throws Exception {
        try (Child server = Agent.java(classPath, flag, STOCK, transport)) {
            Output client = assertExact(Agent.java(classPath, flag, STOCK, transport, server.port()));
            server.succeeds();
            return client;
        }
    }

    private static Output assertExact(Child client) throws Exception {
        Output output = client.succeeds();
        assertThat(output.text("exact")).isEqualTo("true");
        return output;
    }

    /** Large writes make detours by TCP, so only the small exchanges are sure to be on the ring. */
    private static void assertOnSharedMemory(Output output) {
        assertThat(Agent.reported(output, "shared_memory")).as(output.err()).isGreaterThan(2_000_000);
    }

    private static void assertAdoptedOnTcp(Output output) {
        assertThat(Agent.reported(output, "tcp")).as(output.err()).isGreaterThan(8L * Stock.STEP);
        assertThat(Agent.reported(output, "upgrades")).isZero();
    }
}
