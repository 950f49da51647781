package io.nettysmc.testsuite.rdma;

import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On one host with an adapter, both fabrics reach the peer. */
@Tag("rdma")
class FallThroughTest {
    private static final Set<DataPath> BOTH = Set.of(DataPath.SHARED_MEMORY, DataPath.RDMA);

    @AutoClose
    private final Node client = node();

    @AutoClose
    private final Node server = node();

    private static Node node() {
        return Node.smc(Fabric.rdma(), new SmcIoHandlerConfig().setHandshakeTimeout(Duration.ofMinutes(1)));
    }

    @Test
    void sharedMemoryIsPreferred() {
        Pair.connect(
                        client.option(SmcChannelOption.FABRICS, BOTH).eager(),
                        server.option(SmcChannelOption.FABRICS, BOTH).eager())
                .awaitPath(DataPath.SHARED_MEMORY)
                .assertUsesFabric();
    }

    @ParameterizedTest(name = "the client allows both: {0}")
    @ValueSource(booleans = {true, false})
    void aPeerThatAllowsOnlyRdmaIsFoundThere(boolean atClient) {
        (atClient ? client : server).option(SmcChannelOption.FABRICS, BOTH);

        Pair.connect(client.mode(UpgradeMode.REQUIRED), server.mode(UpgradeMode.REQUIRED))
                .awaitPath(DataPath.RDMA)
                .exchange(MIB)
                .assertUsesFabric();
    }

    @Test
    void aRendezvousThatFailsGivesWayToTheNext() throws IOException {
        client.option(SmcChannelOption.FABRICS, BOTH).patient();
        Pair pair = Pair.connect(client, server.patient());
        try (Rollback cleanUp = new Rollback()) {
            // Something that is no peer answers at the connection's name, in a version that does not exist.
            UnixSocket listener = cleanUp.hold(UnixSocket.open(), UnixSocket::close);
            assertThat(listener.listen(pair.meetingName())).isTrue();
            List<UnixSocket> met = new ArrayList<>();
            eventually(() -> {
                pair.exchange(16 * 1024);
                UnixSocket socket = listener.accept();
                if (socket != null) {
                    met.add(cleanUp.hold(socket, UnixSocket::close));
                    socket.send(new byte[] {99});
                }
                assertThat(pair.client().smc().dataPath()).isEqualTo(DataPath.RDMA);
            });
            assertThat(met).isNotEmpty();
        }
        pair.awaitPath(DataPath.RDMA).assertUsesFabric();
    }
}
