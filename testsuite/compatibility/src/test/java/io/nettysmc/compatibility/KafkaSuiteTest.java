package io.nettysmc.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsupport.Checkout;
import io.nettysmc.testsupport.FullOnly;
import io.nettysmc.testsupport.Needs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The network tests of Kafka's client, without the agent and with it. */
@FullOnly
class KafkaSuiteTest {
    private static final String CLIENT = "org.apache.kafka:kafka-clients:4.4.0";
    private static final Project KAFKA = Agent.project(
                    "kafka-suite",
                    CLIENT,
                    CLIENT + ":test",
                    CLIENT + ":test-fixtures",
                    "org.junit.jupiter:junit-jupiter:5.14.3",
                    "org.junit.platform:junit-platform-launcher:1.14.3",
                    "org.mockito:mockito-core:5.20.0",
                    "org.bouncycastle:bcpkix-jdk18on:1.82")
            .withSources("KafkaSuite", "ReadersFirst");

    /** Some of the tests name outside hosts. */
    private static final List<String> LOOPBACK_ONLY = List.of(
            "unshare",
            "--map-root-user",
            "--net",
            "sh",
            "-c",
            "PATH=$PATH:/sbin ip link set lo up && exec \"$@\"",
            "sh");

    @BeforeAll
    static void build() throws Exception {
        Needs.containers();
        Maven.build("compile", List.of(KAFKA));
        Path services = Files.createDirectories(KAFKA.built("classes/META-INF/services"));
        Files.writeString(services.resolve(Extension.class.getName()), "app.ReadersFirst");
    }

    /** The second and third are the two forms of {@code SslSelectorTest}. */
    @ParameterizedTest
    @ValueSource(strings = {"SelectorTest", "Tls12SelectorTest", "Tls13SelectorTest", "SslTransportLayerTest"})
    void whatPassesWithoutTheAgentPassesWithIt(String name) throws Exception {
        Set<String> expected = passed(run(name, "-Dagent=none")).keySet();
        if (name.startsWith("Tls")) {
            // It expects no event during a handshake, and so often fails without the agent too: KAFKA-14249.
            expected.remove("testCloseOldestConnection()");
        }
        assertPasses(name, "upgradeThreshold=0", expected);

        // Its clients must finish writing before the server accepts, which a required fabric rules out.
        expected.remove("testMuteOnOOM()");
        assertPasses(name, "upgrade=required", expected);
    }

    /** Many tests use mocks, or end before a move that is not required. */
    private static void assertPasses(String name, String setting, Set<String> tests) throws Exception {
        Output output = run(name, Checkout.AGENT_FLAG + '=' + setting);
        Map<String, Long> moves = passed(output);

        assertThat(moves.keySet()).as(output.err()).containsAll(tests);
        assertThat(moves.values()).as(output.out()).anyMatch(count -> count > 0);
    }

    private static Output run(String name, String flag) throws Exception {
        List<String> command = new ArrayList<>(LOOPBACK_ONLY);
        String classPath = KAFKA.classes().plus(KAFKA.jars()).toString();
        command.addAll(List.of(Child.tool("java"), "-Xmx1g", flag, "-cp", classPath, "app.KafkaSuite", name));
        return new Child(Duration.ofMinutes(15), command).succeeds();
    }

    /** The moves of each test that passed. */
    private static Map<String, Long> passed(Output output) {
        Map<String, Long> moves = new TreeMap<>();
        output.out()
                .lines()
                .filter(line -> line.startsWith("SUCCESSFUL "))
                .map(line -> line.split(" ", 3))
                .forEach(words -> moves.put(words[2], Long.valueOf(words[1])));
        return moves;
    }
}
