package io.nettysmc.testsuite.status;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.engine.monitor.StatusCommand;
import io.nettysmc.testsuite.support.Agent;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Peer;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Throws another process's kill switch. The command runs in this one, which spares an emulated host many JVMs. */
abstract class KillSwitchContract {
    private static final int CONNECTIONS = 3;

    private final Fabric fabric;

    @AutoClose
    private final Node node;

    @AutoClose
    private Peer service;

    KillSwitchContract(Fabric fabric) {
        this.fabric = fabric;
        this.node = Node.smc(fabric, new SmcIoHandlerConfig()).eager();
    }

    private void start(boolean agent) {
        Fabric shared = fabric;
        service = agent
                ? Agent.start("-Dio.nettysmc.fabrics=" + fabric.path(), "-Dio.nettysmc.meetingTimeoutMillis=1min")
                : Peer.start()
                        .use(() -> Node.smc(shared, new SmcIoHandlerConfig()).eager());
    }

    private InetSocketAddress listen() {
        InetSocketAddress any = new InetSocketAddress(fabric.address(), 0);
        return service.get(there -> there.answering().listen(any));
    }

    private void throwSwitch(String option) {
        assertThat(StatusCommand.run(new String[] {Long.toString(service.pid()), option}))
                .isZero();
    }

    @ParameterizedTest(name = "under the agent: {0}")
    @ValueSource(booleans = {false, true})
    void backAndForthUnderLoad(boolean agent) {
        start(agent);
        InetSocketAddress address = listen();
        List<End> ends =
                Stream.generate(() -> node.connect(address)).limit(CONNECTIONS).toList();
        try (Load load = new Load(ends)) {
            for (int round = 0; round < 2; round++) {
                ends.forEach(this::awaitBytesByFabric);
                throwSwitch("--off");
                ends.forEach(KillSwitchContract::assertGoesOnByTcpAlone);
                throwSwitch("--on");
            }
            ends.forEach(this::awaitBytesByFabric);
        }
        service.run(there -> assertThat(there.backlog())
                .hasSize(CONNECTIONS)
                .allMatch(end -> end.received() == end.sent() && end.events().isEmpty()));
    }

    private void awaitBytesByFabric(End end) {
        end.awaitPath(fabric.path());
        long before = end.receivedByFabric();
        eventually(() -> assertThat(end.receivedByFabric()).isGreaterThan(before + 256 * KIB));
    }

    private static void assertGoesOnByTcpAlone(End end) {
        end.awaitPath(DataPath.TCP);
        long pastTheRing = end.sent();
        eventually(() -> assertThat(end.received()).isGreaterThan(pastTheRing));
        long byFabric = end.receivedByFabric();
        eventually(() -> assertThat(end.received()).isGreaterThan(pastTheRing + MIB));
        assertThat(end.receivedByFabric()).isEqualTo(byFabric);
    }

    @Test
    void bytesThatWaitUnreadInARingAreKept() {
        start(false);
        End end = node.connect(service.get(Node::listen));
        end.awaitPath(fabric.path());
        service.run(there -> there.accept().setReading(false));
        await(end.send(100 * KIB));
        assertThat(end.smc().snapshot().tcpBytesWritten()).isZero();

        throwSwitch("--off");

        end.send(KIB);
        service.run(there -> {
            assertThat(there.end().smc().fallback().message()).contains("kill switch");
            there.end().setReading(true);
            there.end().awaitReceived(101 * KIB);
        });
    }

    @Test
    void aNewConnectionStaysOnTcpAndOneThatRequiresAFabricKeepsIt() {
        start(false);
        End requiredHere = node.mode(UpgradeMode.REQUIRED).connect(listen());

        throwSwitch("--off");

        service.run(there -> there.mode(UpgradeMode.REQUIRED));
        End requiredThere = node.connect(listen());
        service.run(there -> there.mode(UpgradeMode.AUTO));
        End ordinary = node.mode(UpgradeMode.AUTO).connect(listen());
        for (End end : List.of(requiredHere, requiredThere, ordinary)) {
            end.send(200 * KIB);
            end.awaitReceived(200 * KIB);
            assertThat(end.receivedByFabric()).isEqualTo(end == ordinary ? 0 : 200 * KIB);
        }
        service.run(there -> assertThat(there.backlog())
                .extracting(End::fallbackReason)
                .containsExactly(null, null, FallbackReason.DISABLED));
    }
}
