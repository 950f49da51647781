package io.nettysmc.testsuite.metrics;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ChannelOption;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.testsuite.support.Causes;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Meters;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.Unplugged;
import io.nettysmc.testsuite.support.Waiting;
import io.nettysmc.testsupport.FullOnly;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** Causes what the meters count that only RDMA moves. */
@Tag("rdma")
class RdmaMetersTest {
    private static final int RING = 16 * KIB;

    private final Meters meters = new Meters();

    @AutoClose
    private final Node client = node();

    @AutoClose
    private final Node server = node();

    private static Node node() {
        return node(new SmcIoHandlerConfig());
    }

    /** With a named port its groups have one link, and so one failure. */
    private static Node nodeOnOnePort() {
        return node(new SmcIoHandlerConfig().setRdmaPort(Fabric.rdma().portName()));
    }

    private static Node node(SmcIoHandlerConfig config) {
        config.setRingSize(RING).setHandshakeTimeout(Waiting.DEADLINE).setLinkIdleTimeout(Waiting.DEADLINE);
        return Node.smc(Fabric.rdma(), config).mode(UpgradeMode.REQUIRED);
    }

    @Test
    @Causes({
        "connections path=rdma",
        "links path=rdma",
        "sent path=rdma",
        "received path=rdma",
        "rdma.writes",
        "rdma.cdcs",
        "rdma.posts"
    })
    void oneMessage() {
        Pair pair = Pair.upgraded(client, server);
        pair.server().setReading(false);
        pair.client().send(1000);
        eventually(() -> {
            assertThat(meters.grown("connections path=rdma")).isEqualTo(2);
            assertThat(meters.grown("links path=rdma")).isGreaterThanOrEqualTo(2);
            assertThat(meters.grown("sent path=rdma")).isEqualTo(1000);
            assertThat(meters.grown("rdma.writes")).isEqualTo(1);
            // The link's own messages are posts too.
            assertThat(meters.grown("rdma.cdcs")).isPositive().isLessThan(meters.grown("rdma.posts"));
        });
        assertThat(meters.grown("received path=rdma")).isZero();
        pair.server().setReading(true);
        eventually(() -> assertThat(meters.grown("received path=rdma")).isEqualTo(1000));
    }

    @Test
    @Causes("flushes.autocorked")
    void flushesInOneTurnAreAutocorked() {
        End sender = Pair.upgraded(client, server).client();
        sendUntilGrown(List.of(sender), 4, "flushes.autocorked");
    }

    @Test
    @Causes("waits resource=slot")
    void aBurstRunsOutOfSlots() {
        client.option(SmcChannelOption.AUTOCORK_SIZE, 0);
        InetSocketAddress address = server.listen();
        List<End> senders =
                Stream.generate(() -> client.connect(address)).limit(8).toList();
        sendUntilGrown(senders, 10, "waits resource=slot");
    }

    @Test
    @Causes({"waits resource=credit", "rdma.credit.messages"})
    void aBlockedPeerReturnsNoCreditsUntilItRuns() {
        client.option(SmcChannelOption.AUTOCORK_SIZE, 0);
        Pair pair = Pair.upgraded(client, server);
        CompletableFuture<Void> resume = new CompletableFuture<>();
        pair.server().channel().eventLoop().execute(resume::join);
        try {
            sendUntilGrown(List.of(pair.client()), 10, "waits resource=credit");
            meters.mark();
        } finally {
            resume.complete(null);
        }
        eventually(() -> assertThat(meters.grown("rdma.credit.messages")).isPositive());
    }

    private void sendUntilGrown(List<End> senders, int flushesPerTurn, String meter) {
        meters.mark();
        eventually(() -> {
            senders.get(0).onLoop(() -> {
                for (int i = 0; i < flushesPerTurn; i++) {
                    senders.forEach(sender -> sender.send(1));
                }
            });
            assertThat(meters.grown(meter)).isPositive();
        });
    }

    @Test
    @Causes("waits resource=send_ring")
    void aSendRingSmallerThanThePeersWindowFills() {
        client.option(ChannelOption.SO_SNDBUF, RING);
        server.option(ChannelOption.SO_RCVBUF, MIB);
        Pair pair = Pair.upgraded(client, server);
        eventually(() -> {
            await(pair.client().send(16 * RING));
            pair.server().awaitReceived(pair.client().sent());
            assertThat(meters.grown("waits resource=send_ring")).isPositive();
        });
        assertThat(meters.grown("waits resource=peer_window")).isZero();
    }

    @Test
    @FullOnly
    @Causes("rdma.link.failures")
    void aDeadPeerFailsTheLink() {
        try (Peer peer = Peer.start().use(RdmaMetersTest::nodeOnOnePort)) {
            End end = client.connect(peer.get(Node::listen));
            CompletableFuture<Void> dead = new CompletableFuture<>();
            // The loop sends before it can learn from TCP that nobody will acknowledge it.
            end.channel().eventLoop().execute(() -> {
                dead.join();
                end.send(100);
            });
            try {
                peer.kill();
            } finally {
                dead.complete(null);
            }
            eventually(() -> assertThat(meters.grown("rdma.link.failures")).isEqualTo(1));
        }
    }

    @Test
    @Causes("replayed")
    void bytesInFlightAreReplayedWhenACloseCannotWaitForThem() {
        client.mode(UpgradeMode.AUTO);
        server.mode(UpgradeMode.AUTO);
        // Whether any bytes are still in flight at the close is a race. None may be lost, however it ends.
        for (int round = 0; round < 100 && meters.grown("replayed") == 0; round++) {
            Pair pair = Pair.connect(client.eager(), server.eager()).exchangeUntil(DataPath.RDMA);
            pair.client().onLoop(() -> {
                pair.client().send(4 * RING);
                pair.client().channel().close();
            });
            pair.server().awaitCleanEnd(pair.client().sent());
        }
        assertThat(meters.grown("replayed")).isPositive();
    }

    @Test
    @Causes("fallbacks reason=disabled")
    void anEndThatWasSwitchedOffDeclinesNewRings() {
        Pair pair = Pair.upgraded(client.mode(UpgradeMode.AUTO), server.mode(UpgradeMode.AUTO))
                .assertUsesFabric();
        pair.server()
                .onLoop(() -> pair.server().channel().config().setOption(SmcChannelOption.UPGRADE, UpgradeMode.OFF));
        await(pair.client().channel().deregister());
        await(client.group().register(pair.client().channel()));
        eventually(() -> assertThat(pair.exchange(1).client().fallbackReason()).isEqualTo(FallbackReason.DISABLED));
        assertThat(pair.server().fallbackReason()).isEqualTo(FallbackReason.DISABLED);
    }

    @Test
    @EnabledIfEnvironmentVariable(named = "LAB_ROLE", matches = "single", disabledReason = "It takes a port down")
    @Causes("fallbacks reason=link_failed")
    void aPortThatIsDown() {
        client.mode(UpgradeMode.AUTO).eager();
        InetSocketAddress address =
                server.mode(UpgradeMode.AUTO).eager().listen(new InetSocketAddress(Unplugged.ADDRESS, 0));
        Pair pair;
        try (Unplugged port = new Unplugged()) {
            // The transport keeps its list of ports for a moment, so the first connections may not notice.
            eventually(() -> {
                End end = Pair.connect(client, server, address).client();
                eventually(() -> assertThat(end.fallbackReason()).isNotEqualTo(FallbackReason.NOT_YET));
                assertThat(end.fallbackReason()).isEqualTo(FallbackReason.LINK_FAILED);
            });
            pair = new Pair(client.end(), server.end());
        }
        pair.exchangeUntil(DataPath.RDMA);
    }
}
