package io.nettysmc.testsuite.rdma;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ChannelOption;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.engine.ProcessState;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.testsuite.support.Causes;
import io.nettysmc.testsuite.support.Commands;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.OnSoftwareDevices;
import io.nettysmc.testsuite.support.Pair;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.Waiting;
import io.nettysmc.testsupport.FullOnly;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A group's second link, with both ends in one guest. {@link TwoHosts} loses packets as well. */
@OnSoftwareDevices
class SecondLinkTest extends TwoLoops {
    @BeforeEach
    void allowBothPorts() {
        restart(anyPort());
    }

    @Test
    @Tag("kernel")
    @Causes({"rdma.failovers", "rdma.link.failures"})
    void connectionsMoveOffAPortThatGoesDownAndOntoItOnceItIsBack() {
        server.option(ChannelOption.ALLOW_HALF_CLOSURE, true);
        Pair busy = connect();
        Pair halfClosed = connect();
        await(halfClosed.client().channel().shutdownOutput());
        awaitLinkEnds(4);

        failOver("eth0", busy, halfClosed);
        awaitLinkEnds(4);
        Pair late = connect().assertUsesFabric();
        failOver("eth1", late, halfClosed);
        busy.assertUsesFabric();

        assertThat(grown(Counter.FAILOVERS)).as("two at each end").isEqualTo(4);
        assertThat(grown(Counter.LINK_FAILURES)).isEqualTo(4);
        assertThat(grown(Counter.TCP_BYTES_SENT) + grown(Counter.RETURNS_TO_TCP))
                .isZero();
        awaitLinkEnds(4);
        stop();
        eventually(() -> assertThat(ProcessState.CURRENT.budget.totalMemoryUsed() + openDevices())
                .isZero());
    }

    private void failOver(String device, Pair busy, Pair halfClosed) {
        long before = grown(Counter.FAILOVERS);
        Commands.run("ip", "link", "set", device, "carrier", "off");
        try {
            eventually(() -> {
                busy.exchange(3 * RING);
                assertThat(grown(Counter.FAILOVERS)).isEqualTo(before + 2);
            });
            Future<Void> stream = halfClosed.server().stream(RING + 1, 3);
            busy.exchange(3 * RING);
            await(stream);
            halfClosed.client().awaitReceived(halfClosed.server().sent());
            assertThat(grown(Counter.OPEN_RDMA_LINKS)).isEqualTo(2);
        } finally {
            Commands.run("ip", "link", "set", device, "carrier", "on");
        }
    }

    @Test
    void aLimitOnLinksThatRefusesTheSecondLeavesTheFirst() {
        client.close();
        client = node(anyPort().setMaxLinks(1));
        Pair pair = connect().exchange(1);
        // CONFIRM LINK both ways, and two offers with their rejections: the second shows that the first was answered.
        eventually(() -> assertThat(linkMessages()).isGreaterThanOrEqualTo(6));
        pair.assertUsesFabric();
        assertThat(grown(Counter.OPEN_RDMA_LINKS)).isEqualTo(2);
        assertThat(grown(Counter.LINK_FAILURES)).isZero();
    }

    @Test
    @Tag("kernel")
    @FullOnly
    void lockedMemoryGoesToConnectionsBeforeASecondLink() {
        Fabric chosen = fabric;
        // Room for two registrations of the default rings, and the links' own.
        try (Peer peer = startWithMemlock(1200 * KIB)) {
            peer.use(() -> Node.smc(chosen, new SmcIoHandlerConfig().setHandshakeTimeout(Waiting.DEADLINE))
                    .mode(UpgradeMode.REQUIRED)
                    .answering());
            InetSocketAddress address = peer.get(Node::listen);
            End first = client.connect(address);
            // On the first link CONFIRM LINK and ADD LINK; on the second CONFIRM LINK, and a key each way.
            eventually(() -> assertThat(linkMessages()).isGreaterThanOrEqualTo(5));
            awaitLinkEnds(2);
            End second = client.connect(address);
            awaitLinkEnds(1);

            // The peer offers it again, and withdraws it when it cannot register the rings.
            long messages = linkMessages();
            eventually(() -> assertThat(linkMessages()).isGreaterThanOrEqualTo(messages + 4));
            awaitLinkEnds(1);
            for (End end : List.of(first, second)) {
                end.send(3 * RING);
                end.awaitReceived(end.sent());
            }
            assertThat(grown(Counter.LINK_FAILURES) + grown(Counter.RETURNS_TO_TCP))
                    .isZero();
        }
    }

    private long linkMessages() {
        return grown(Counter.RDMA_POSTS) - grown(Counter.RDMA_CDCS) - grown(Counter.RDMA_CREDIT_MESSAGES);
    }

    private void awaitLinkEnds(int count) {
        eventually(() -> assertThat(grown(Counter.OPEN_RDMA_LINKS)).isEqualTo(count));
    }
}
