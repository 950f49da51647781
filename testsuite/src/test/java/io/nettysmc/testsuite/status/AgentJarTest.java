package io.nettysmc.testsuite.status;

import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.engine.monitor.StatusReport;
import io.nettysmc.testsuite.support.Agent;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Meters;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.Statuses;
import io.nettysmc.testsuite.support.Tool;
import io.nettysmc.testsupport.Checkout;
import io.nettysmc.testsupport.FullOnly;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.AsynchronousSocketChannel;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What an operator learns with the agent's jar alone. */
class AgentJarTest {
    private static final String VERSION = "\\d+\\.\\d+\\.\\d+\\S* \\((\\p{XDigit}{40}(-dirty)?|unknown)\\)";

    /** Used only in the service's JVM, where it keeps sockets open. */
    private static final List<Object> HELD = new ArrayList<>();

    @AutoClose
    private Peer service;

    private static String jar(int exitStatus, String... arguments) throws Exception {
        return Tool.AGENT_JAR.run(exitStatus, List.of(), arguments);
    }

    private String pid() {
        return Long.toString(service.pid());
    }

    @Test
    void theKillSwitchReachesAnAgentThatHasSeenNoSocket() throws Exception {
        service = Agent.start();

        assertThat(jar(0, "status", pid(), "--off")).contains("Upgrades are off");

        try (Node client = Node.smc().eager()) {
            End end = client.connect(service.get(there -> there.answering().listen()));
            end.send(MIB);
            end.awaitReceived(MIB);
            assertThat(end.receivedByFabric()).isZero();
            assertThat(jar(0, pid()))
                    .containsPattern("with the agent " + VERSION)
                    .contains("upgrades are OFF. The kill switch")
                    .containsPattern("1 +TCP +DISABLED +The kill switch");
        }
    }

    /** The launcher stands for a start script, or a JVM that has yet to come to the flag. */
    @FullOnly
    @Test
    void aCommandWaitsForAnAgentThatIsAboutToStart() throws Exception {
        service = Peer.start(List.of("sh", "-c", "sleep 3; exec \"$@\"", "sh"), Checkout.AGENT_FLAG);

        assertThat(jar(0, "status", pid())).contains("with the agent", "upgrades are on");
    }

    @FullOnly
    @ParameterizedTest
    @CsvSource({
        "upgrade=off, The setting upgrade is off",
        "spinLimt=0, There is no setting spinLimt",
        "ringSize=100k, a power of two",
        "ringSize=32m, raise maxRingSize"
    })
    void anAgentThatDoesNothingSaysWhyBeforeAndAfterItsFirstSocket(String setting, String words) throws Exception {
        service = Peer.start(Checkout.AGENT_FLAG + '=' + setting).use(Node::epoll);
        assertThat(Statuses.of(Tool.AGENT_JAR, service).whyOff()).contains(words);

        try (Node client = Node.smc()) {
            End end = client.connect(service.get(there -> there.answering().listen()));
            end.send(MIB);
            end.awaitReceived(MIB);

            assertThat(Statuses.of(Tool.AGENT_JAR, service).connections())
                    .singleElement()
                    .satisfies(connection -> assertThat(connection.reason()).isEqualTo("DISABLED"))
                    .satisfies(connection -> assertThat(connection.message()).contains(words));
        }
        assertThat(jar(1, "status", pid(), "--on")).contains("upgrades stay off", words);
    }

    @Test
    void everySocketIsAccountedFor() throws Exception {
        service = Agent.start();
        try (Peer plain = Peer.start().use(Node::epoll);
                Node other = Node.smc().eager()) {
            InetSocketAddress plainAddress =
                    plain.get(there -> there.answering().listen());
            InetSocketAddress otherAddress = other.listen();
            End fast = other.connect(service.get(there -> there.answering().listen()));
            fast.send(1);
            fast.awaitPath(DataPath.SHARED_MEMORY);
            service.run(there -> {
                there.accept();
                there.connect(plainAddress);
                AsynchronousSocketChannel asynchronous = AsynchronousSocketChannel.open();
                asynchronous.connect(otherAddress).get();
                HELD.addAll(List.of(asynchronous, new DatagramSocket(0, InetAddress.getLoopbackAddress())));
            });

            StatusReport report = Statuses.of(Tool.AGENT_JAR, service);

            assertThat(report.agent()).isEqualTo(new StatusReport.Agent(1, 1));
            assertThat(report.connections())
                    .extracting(each -> each.path() + ' ' + each.reason() + ' ' + each.message())
                    .satisfiesExactlyInAnyOrder(
                            line -> assertThat(line).startsWith("SHARED_MEMORY"),
                            line -> assertThat(line)
                                    .startsWith("TCP PLAIN_PEER")
                                    .contains("process " + plain.pid()),
                            line -> assertThat(line)
                                    .startsWith("TCP NOT_TAKEN")
                                    .contains("by an AsynchronousSocketChannel, "));
        }
    }

    /** The client goes on trying, and finds nobody. That must not replace the cause. */
    @FullOnly
    @Test
    void aClientSaysThatItsServerIsTurnedOff() throws Exception {
        service = Agent.start();
        try (Node client = Node.smc().option(SmcChannelOption.MEETING_TIMEOUT_MILLIS, 200)) {
            End end = client.connect(service.get(there -> there.answering().listen()));
            exchangeUntil(end, () -> assertThat(end.smc().dataPath()).isEqualTo(DataPath.SHARED_MEMORY));
            Meters meters = new Meters();

            jar(0, "status", pid(), "--off");

            exchangeUntil(
                    end,
                    () -> assertThat(meters.grown("fallbacks reason=disabled")).isGreaterThan(2));
            assertThat(end.fallbackReason()).isEqualTo(FallbackReason.DISABLED);
            assertThat(end.smc().fallback().message()).startsWith("The other end has turned fabrics off");
        }
    }

    private static void exchangeUntil(End end, Runnable assertion) {
        eventually(() -> {
            end.send(MIB / 4);
            end.awaitReceived(end.sent());
            assertion.run();
        });
    }

    /** As where {@code JAVA_TOOL_OPTIONS} has the flag of a service that is shipped off. */
    @FullOnly
    @Test
    void theDoctorNeedsNoNettyAndTestsWhatIsStillOff() throws Exception {
        List<String> flags = List.of(Checkout.AGENT_FLAG + "=upgrade=off,denyPorts=1-65535");
        for (List<String> options : List.of(List.<String>of(), flags)) {
            assertThat(Tool.AGENT_JAR.run(0, options, "doctor", "--require=shared_memory"))
                    .containsPattern("ok +agent +.*hooked")
                    .containsPattern("ok +shared_memory .* intact");
        }
        assertThat(Tool.AGENT_JAR.run(1, List.of("-Dio.nettysmc.settingsFile=/nonexistent"), "doctor"))
                .containsPattern("failed +properties +Correct /nonexistent: .*No such file");
        assertThat(Tool.AGENT_JAR.run(1, List.of("-Dio.nettysmc.spinLimt=0"), "doctor"))
                .containsPattern("failed +agent .*misspelt");
    }

    @FullOnly
    @ParameterizedTest
    @CsvSource({
        "--version, 0, netty-transport-smc \\d",
        "--help, 0, (?s)status.*compare.*doctor",
        "Compare --help, 0, --time",
        "compare, 64, needs a PID",
        "compare 1 --time=2h, 64, from 1s to 1h",
        "status 1 --host, 64, either a PID or --host",
        "statsu, 64, statsu is neither"
    })
    void itsUsageIsExplained(String line, int exitStatus, String pattern) throws Exception {
        assertThat(jar(exitStatus, line.split(" "))).containsPattern(pattern);
    }
}
