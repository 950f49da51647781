package io.nettysmc.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.nettysmc.testsupport.Checkout;
import io.nettysmc.testsupport.FullOnly;
import io.nettysmc.testsupport.Launchers;
import io.nettysmc.testsupport.Needs;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs each benchmark very briefly, and checks everything but the times. */
@Timeout(600)
@FullOnly
class BenchTest {
    /** Keeps a stream off TCP, even if a loaded machine stalls its reader for a whole round. */
    private static final String REQUIRED = "--jvm=-Dio.nettysmc.upgrade=required";

    static {
        System.setProperty("smc.project", Checkout.ROOT.toString());
        System.setProperty("smc.agent", Checkout.AGENT_JAR.toString());
    }

    @TempDir
    Path folder;

    @Test
    void reportsInEveryFormat() throws Exception {
        String text = bench(0, "stream", "--transports=smc,unix,aeron", REQUIRED);

        assertThat(cases()).containsExactly("smc SHARED_MEMORY", "unix UNIX", "aeron AERON");
        assertThat(text).contains("twice the best peer", "smc / unix");
        assertThat(folder.resolve("results.md"))
                .content()
                .contains("smc / unix")
                .containsPattern("\\| Case .*\n\\|-+\\|");
        assertThat(textOf("results.svg")).contains("stream: smc / unix");
    }

    @ParameterizedTest
    @CsvSource({
        "http/auto, SHARED_MEMORY",
        "grpc/direct, SHARED_MEMORY",
        "paced, SHARED_MEMORY",
        "full-rings/channel, SHARED_MEMORY",
        "slow-readers/channel, SHARED_MEMORY",
        "connect/1, TCP",
        "connect/100, SHARED_MEMORY",
        "busy/pool, SHARED_MEMORY"
    })
    void takesThePathOfItsWorkload(String workload, String path) throws IOException {
        bench(0, workload, "--transports=smc");
        assertThat(cases()).containsExactly("smc " + path);
    }

    @ParameterizedTest
    @CsvSource({
        "agent/pingpong, agent_nio, agent-nio SHARED_MEMORY",
        "agent/start, agent_epoll, agent-epoll TCP",
        "sockets/blocking, agent, agent SHARED_MEMORY",
        "sockets/pool, agent, agent SHARED_MEMORY",
        "pingpong, aeron, aeron AERON"
    })
    void takesThePathOfItsTransport(String workload, String transport, String expected) throws IOException {
        bench(0, workload, "--transports=" + transport);

        assertThat(cases()).containsExactly(expected);
    }

    @Test
    void movesBetweenContainers() throws Exception {
        Needs.containers();
        bench(0, "containers/pingpong");
        assertThat(cases()).containsExactly("smc SHARED_MEMORY", "epoll TCP", "smc-local SHARED_MEMORY");
    }

    @Test
    void comparesAStockSystemUnderEachLoad() throws IOException {
        assertThat(bench(0, "systems/grpc", "systems/noise")).contains("### Stock systems", "| systems/noise");

        assertThat(cases())
                .containsExactly(
                        "agent/1 SHARED_MEMORY",
                        "plain/1 TCP",
                        "agent/16 SHARED_MEMORY",
                        "plain/16 TCP",
                        "agent/paced SHARED_MEMORY",
                        "plain/paced TCP");
    }

    @Test
    void plotsLifetimes() throws Exception {
        bench(0, "connect/3");

        assertThat(textOf("lifetimes.svg")).contains("exchanges of 64 B");
    }

    @Test
    void failsOnTheWrongPath() throws IOException {
        assertThat(bench(1, "pingpong", "--transports=smc,epoll", "--jvm=-Dio.nettysmc.upgrade=off"))
                .contains("smc FAILED. The path should be SHARED_MEMORY, but is [TCP]", "not measured");
        assertThat(cases()).containsExactly("epoll TCP");
    }

    @Test
    void usesTheServersOfAPeer() throws Exception {
        Process agent = new ProcessBuilder(
                        Launchers.JAVA,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Bench.class.getName(),
                        "--listen",
                        "--host=127.0.0.1",
                        "--expect=shared_memory",
                        "--port=0")
                .redirectErrorStream(true)
                .start();
        try {
            String port = agent.inputReader(StandardCharsets.UTF_8)
                    .lines()
                    .filter(line -> line.startsWith("Listening."))
                    .findFirst()
                    .orElseThrow()
                    .replaceFirst(".* ", "");
            bench(0, "pingpong", "--peer=127.0.0.1", "--port", port, "--expect=shared_memory");
            assertThat(cases()).containsExactly("smc SHARED_MEMORY", "epoll TCP");
        } finally {
            agent.destroyForcibly().waitFor();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "pingpong, smc RDMA; verbs-poll VERBS_POLL; smc-shm SHARED_MEMORY",
        "bulk/50us, smc RDMA; verbs-poll VERBS_POLL",
        "many, smc RDMA; verbs-poll VERBS_POLL; smc-shm SHARED_MEMORY",
        "idle-links/polling, smc RDMA; smc-one-link RDMA"
    })
    void runsOnTheStandIn(String workload, String expected) throws Exception {
        String run = Checkout.ROOT + "/testsuite/stand-in/run";
        Needs.command("The stand-in cannot be had here", run, "--check");
        List<String> command = new ArrayList<>(List.of(run, Launchers.JAVA, "-cp"));
        command.addAll(List.of(System.getProperty("java.class.path"), Bench.class.getName()));
        command.addAll(briefly("--stand-in", workload));

        Process bench = new ProcessBuilder(command).redirectErrorStream(true).start();
        String text = new String(bench.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

        assertThat(bench.waitFor()).as("%s", text).isZero();
        assertThat(cases()).containsExactly(expected.split("; "));
        assertThat(text).contains("port standin0:1", "fabrics RDMA").doesNotContain("not measured");
    }

    @ParameterizedTest
    @CsvSource({
        "sprint, There is no workload sprint",
        "--rate=0, --rate must be from 1",
        "--forks=0, must be at least 1",
        "--transports=kqueue, kqueue"
    })
    void explainsBadUsage(String argument, String complaint) {
        assertThat(bench(2, argument)).contains(complaint);
    }

    @Test
    @Timeout(2400)
    void measuresEveryTarget() {
        assertThat(bench(0, "--duration=0.2")).contains("### Targets").doesNotContain("not measured");
    }

    private String textOf(String svg) throws Exception {
        DocumentBuilderFactory parsers = DocumentBuilderFactory.newInstance();
        parsers.setFeature("http://apache.org/xml/features/nonvalidating/load-external-dtd", false);
        return parsers.newDocumentBuilder()
                .parse(folder.resolve(svg).toFile())
                .getDocumentElement()
                .getTextContent();
    }

    private List<String> briefly(String... arguments) {
        List<String> all = new ArrayList<>(List.of("--repeats=2", "--duration=0.05", "--warmup=0.05"));
        all.addAll(List.of("--jvm=-XX:TieredStopAtLevel=1", "--output=" + folder));
        all.addAll(List.of(arguments));
        return all;
    }

    private String bench(int expectedStatus, String... arguments) {
        StringWriter text = new StringWriter();
        int status = Bench.commandLine()
                .setOut(new PrintWriter(text))
                .setErr(new PrintWriter(text))
                .execute(briefly(arguments).toArray(String[]::new));
        assertThat(status).as("%s", text).isEqualTo(expectedStatus);
        return text.toString();
    }

    /** The label and path of each case in the JSON, once its figures have been found plausible. */
    private List<String> cases() throws IOException {
        JsonObject workload = JsonParser.parseString(Files.readString(folder.resolve("results.json")))
                .getAsJsonObject()
                .getAsJsonArray("workloads")
                .get(0)
                .getAsJsonObject();
        List<String> cases = new ArrayList<>();
        for (JsonElement element : workload.getAsJsonArray("cases")) {
            JsonObject row = element.getAsJsonObject();
            assertThat(row.getAsJsonArray("rounds").asList())
                    .hasSize(2)
                    .allSatisfy(rate -> assertThat(rate.getAsDouble()).isPositive());
            assertThat(row.getAsJsonObject("cpuNanosPerOperation").get("min").getAsDouble())
                    .isPositive();
            cases.add(row.get("label").getAsString() + " " + row.get("path").getAsString());
        }
        return cases;
    }
}
