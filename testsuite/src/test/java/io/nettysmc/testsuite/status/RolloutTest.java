package io.nettysmc.testsuite.status;

import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.DataPath;
import io.nettysmc.engine.monitor.StatusReport;
import io.nettysmc.testsuite.support.Agent;
import io.nettysmc.testsuite.support.Causes;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Meters;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.Statuses;
import io.nettysmc.testsuite.support.Tool;
import io.nettysmc.testsupport.FullOnly;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A fleet is steered by a settings file, which is mounted and changed as Kubernetes does it with a ConfigMap. */
class RolloutTest {
    private static final String NAME = "smc.properties";

    @TempDir
    private Path volume;

    @AutoClose
    private final Node client = Node.smc();

    @AutoClose
    private Peer service;

    /** The file is a link into {@code ..data}, which is itself a link that is replaced. Its time says nothing. */
    private void publish(String text) throws IOException {
        Path version = Files.createTempDirectory(volume, "..");
        Files.setLastModifiedTime(Files.writeString(version.resolve(NAME), text), FileTime.fromMillis(0));
        Path link = Files.createSymbolicLink(volume.resolve("..data_tmp"), version.getFileName());
        Files.move(link, volume.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
        if (!Files.exists(volume.resolve(NAME))) {
            Files.createSymbolicLink(volume.resolve(NAME), Path.of("..data", NAME));
        }
    }

    private void start(boolean agent) {
        List<String> launcher = Peer.loggingTo(volume.resolve("log"));
        String flag = "-Dio.nettysmc.settingsFile=" + volume.resolve(NAME);
        service =
                agent ? Agent.start(launcher, flag) : Peer.start(launcher, flag).use(() -> Node.smc());
    }

    private End connect() {
        return client.connect(service.get(there -> there.answering().listen()));
    }

    private StatusReport report() throws Exception {
        return Statuses.of(Tool.AGENT_JAR, service);
    }

    private static void assertStaysOnTcp(End end) {
        eventually(() -> assertThat(end.received()).isGreaterThan(4 * MIB));
        assertThat(end.receivedByFabric()).isZero();
    }

    @Test
    void anAgentIsShippedOffAndTurnedOnAndOff() throws Exception {
        shipOffAndTurnOnAndOff(true);
    }

    @FullOnly
    @Test
    void soIsTheChannel() throws Exception {
        shipOffAndTurnOnAndOff(false);
    }

    private void shipOffAndTurnOnAndOff(boolean agent) throws Exception {
        publish("upgrade=off\n");
        start(agent);
        End end = connect();
        try (Load load = new Load(List.of(end))) {
            assertStaysOnTcp(end);
            assertThat(report().whyOff()).contains("Put upgrade=auto in the settings file");

            publish("\uFEFFupgrade=Auto\r\n");
            end.awaitPath(DataPath.SHARED_MEMORY);

            publish("upgrade=off\n");
            end.awaitPath(DataPath.TCP);
        }
    }

    @FullOnly
    @Test
    void aBadEditChangesNothingButKeepsARestartOff() throws Exception {
        publish("upgrade=auto\n");
        start(true);
        End end = connect();
        try (Load load = new Load(List.of(end))) {
            end.awaitPath(DataPath.SHARED_MEMORY);

            publish("upgrade=of\n");

            eventually(() -> assertThat(volume.resolve("log")).content().contains("is refused", "upgrade: of"));
            assertThat(Tool.AGENT_JAR.run(0, List.of(), "status", Long.toString(service.pid())))
                    .contains("upgrades are on", "REFUSED: upgrade: of (expected")
                    .containsPattern("1 +SHARED_MEMORY");
        }
        service.close();
        start(true);
        End later = connect();
        try (Load load = new Load(List.of(later))) {
            assertStaysOnTcp(later);

            publish("upgrade=auto\nringSize=64k\n");

            later.awaitPath(DataPath.SHARED_MEMORY);
            assertThat(report().settingsFile())
                    .isEqualTo(
                            new StatusReport.SettingsFile(volume.resolve(NAME).toString(), null, List.of("ringSize")));
        }
    }

    @FullOnly
    @Test
    void rulesReachOpenConnections() throws Exception {
        publish("");
        start(true);
        End first = connect();
        End second = connect();
        int port = first.channel().remoteAddress().getPort();
        try (Load load = new Load(List.of(first, second))) {
            first.awaitPath(DataPath.SHARED_MEMORY);
            second.awaitPath(DataPath.SHARED_MEMORY);

            publish("denyPorts=" + port);
            first.awaitPath(DataPath.TCP);
            eventually(() -> assertThat(report().connections())
                    .extracting(StatusReport.Connection::message)
                    .containsExactlyInAnyOrder(null, "The server's port is in denyPorts."));

            publish("allowPorts=" + port);
            first.awaitPath(DataPath.SHARED_MEMORY);
            second.awaitPath(DataPath.TCP);

            publish("denyPeers=127.0.0.0/8");
            first.awaitPath(DataPath.TCP);
        }
    }

    @FullOnly
    @Test
    void aRuleExemptsAnAgentsSocketFromARequiredFabric() throws Exception {
        publish("upgrade=required\nallowPorts=1\n");
        start(true);
        try (Node plain = Node.epoll()) {
            End end = plain.connect(service.get(there -> there.answering().listen()));
            end.send(MIB);
            end.awaitReceived(MIB);

            assertThat(report().connections())
                    .singleElement()
                    .extracting("message", "tcpBytesRead")
                    .containsExactly("The server's port is not in allowPorts.", (long) MIB);
        }
    }

    @FullOnly
    @Test
    void anAgentThatRequiredAFabricAndIsTurnedOffServesPlainPeers() throws Exception {
        publish("upgrade=required\nallowPorts=1\n");
        start(true);
        InetSocketAddress address = service.get(there -> there.answering().listen());
        publish("upgrade=off\n");
        eventually(() -> assertThat(report().whyOff()).isNotNull());
        try (Node plain = Node.epoll()) {
            End end = plain.connect(address);
            end.send(MIB);
            end.awaitReceived(MIB);

            assertThat(report().connections())
                    .singleElement()
                    .extracting("reason")
                    .isEqualTo("DISABLED");
        }
    }

    @FullOnly
    @Test
    void aChannelThatIsOffWithoutAFileSaysSo() throws Exception {
        service = Peer.start("-Dio.nettysmc.upgrade=off").use(() -> Node.smc());
        connect();

        assertThat(Tool.AGENT_JAR.run(1, List.of(), "status", Long.toString(service.pid()), "--on"))
                .contains("upgrades stay off", "only a restart");
    }

    @FullOnly
    @Test
    @Causes({"enabled", "settings.refused"})
    void theMetersShowAFleetThatIsOnWithABadFile(Meters meters) throws Exception {
        publish("");
        start(false);
        publish("upgrade=of");
        service.run(there ->
                eventually(() -> assertThat(new Meters().get("settings.refused").measure())
                        .allMatch(measured -> measured.getValue() == 1)));
        meters.include(service);
    }
}
