package io.nettysmc.testsuite.process;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static io.nettysmc.testsuite.support.Waiting.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ChannelOption;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.testsuite.support.Agent;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.Successor;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server under the agent passes a connection's descriptor to a {@link Successor} that has no agent. */
class PassedDescriptorTest {
    @AutoClose
    private static final Peer AGENT = Agent.start();

    @AutoClose
    private final Node node = Node.smc().eager();

    @AutoClose
    private Successor successor;

    private InetSocketAddress address;

    @BeforeEach
    void listen(@TempDir Path folder) {
        successor = new Successor(folder);
        address = AGENT.get(Node::listen);
    }

    @AfterEach
    void closeChannels() {
        AGENT.run(Node::closeChannels);
    }

    /** Connects, exchanges some bytes, and has the server stop reading. */
    private End connect(Node from) {
        End client = from.connect(address);
        if (from == node) {
            client.awaitPath(DataPath.SHARED_MEMORY);
        }
        client.send(KIB);
        AGENT.run(there -> {
            there.accept().awaitReceived(KIB);
            there.end().setReading(false);
            await(there.end().send(KIB));
        });
        client.awaitReceived(KIB);
        return client;
    }

    private End pass() {
        String to = successor.address();
        return successor.takeOver(AGENT.get(there -> Successor.pass(there.end(), to)));
    }

    private void assertRefused(Peer server, String words) {
        String to = successor.address();
        server.run(there -> assertThat(failureOf(Successor.send(there.end(), to)))
                .isExactlyInstanceOf(IOException.class)
                .hasMessageContaining(words));
        assertThat(successor.hasDescriptor()).isFalse();
    }

    private static void assertUnbroken(End client, End server) {
        new Pair(client, server).exchange(MIB);
        await(server.channel().close());
        client.awaitCleanEnd(server.sent());
    }

    @ParameterizedTest(name = "{0} bytes")
    @ValueSource(ints = {0, 1, 100 * KIB, 2 * MIB})
    void theSuccessorGetsWhatWasUnread(int unread) {
        End client = connect(node);
        await(client.send(unread));

        End server = pass();

        server.awaitReceived(client.sent());
        assertThat(client.fallbackReason()).isEqualTo(FallbackReason.DISABLED);
        assertUnbroken(client, server);
    }

    @Test
    void aPausedReaderKeepsWhatItsRingHeld() {
        End client = connect(node);
        client.setReading(false);
        AGENT.run(there -> await(there.end().send(10 * KIB)));

        End server = pass();
        await(server.send(KIB));

        client.setReading(true);
        assertUnbroken(client, server);
    }

    @Test
    void aPeerMayWriteThroughout() {
        End client = connect(node);
        AGENT.run(there -> there.end().setReading(true));
        Future<Void> written = client.stream(3 * KIB, 10_000);
        AGENT.run(there -> eventually(() -> assertThat(there.end().received()).isGreaterThan(KIB)));

        End server = pass();

        await(written);
        assertUnbroken(client, server);
    }

    @Test
    void aPeerMayHaveEndedItsOutput() {
        End client = connect(node);
        AGENT.run(there -> there.end().channel().config().setAllowHalfClosure(true));
        await(client.channel().shutdownOutput());
        AGENT.run(there -> there.end().awaitEvent(End.Event.INPUT_SHUTDOWN));
        successor.allowHalfClosure();

        End server = pass();

        server.awaitEvent(End.Event.INPUT_SHUTDOWN);
        await(server.send(MIB));
        await(server.channel().close());
        client.awaitCleanEnd(server.sent());
    }

    @Test
    void aPlainPeersConnectionIsLetGo() {
        try (Node plain = Node.epoll()) {
            End client = connect(plain);
            await(client.send(10 * KIB));
            assertUnbroken(client, pass());
        }
    }

    @Test
    void thePeerMayBeOnTheLoopThatWaits() {
        InetSocketAddress own = address;
        String to = successor.address();
        End server = successor.takeOver(AGENT.get(there -> {
            long upgrades = Agent.count("UPGRADES");
            End client = there.connect(own);
            there.accept().setReading(false);
            Agent.awaitCount("UPGRADES", upgrades + 2);
            await(client.send(10 * KIB));
            return Successor.pass(there.end(), to);
        }));

        server.awaitReceived(10 * KIB);
        server.send(MIB);
        AGENT.run(there -> there.ends().get(0).awaitReceived(MIB));
    }

    @Test
    void theProgramCanGoOnUsingItsOwnCopy() {
        End client = connect(node);
        await(client.send(KIB));
        String to = successor.address();
        AGENT.run(there -> {
            await(Successor.send(there.end(), to));
            there.end().setReading(true);
            there.end().awaitReceived(2 * KIB);
        });
        client.send(MIB);
        Successor.Place place = AGENT.get(there -> {
            there.end().awaitReceived(2 * KIB + MIB);
            await(there.end().channel().close());
            return new Successor.Place(there.end().received(), there.end().sent());
        });
        assertUnbroken(client, successor.takeOver(place));
    }

    @Test
    void aRequiredFabricRefusesAndGoesOn() {
        End client = connect(node.mode(UpgradeMode.REQUIRED));
        await(client.send(KIB));

        assertRefused(AGENT, "requires a fabric");

        AGENT.run(there -> {
            there.end().setReading(true);
            there.end().awaitReceived(2 * KIB);
        });
        assertThat(client.smc().dataPath()).isEqualTo(DataPath.SHARED_MEMORY);
    }

    @Test
    void aReaderThatIsFarBehindRefusesAndGoesOn() {
        try (Peer server = Agent.start("-Dio.nettysmc.handshakeTimeout=2s", "-Dio.nettysmc.ringSize=16k")) {
            End client = node.connect(server.get(Node::listen));
            eventually(() -> {
                await(client.send(KIB));
                assertThat(client.smc().dataPath()).isEqualTo(DataPath.SHARED_MEMORY);
            });
            client.setReading(false);
            server.run(there -> await(there.accept().send(48 * KIB)));

            assertRefused(server, "has not read");

            client.setReading(true);
            server.run(there -> await(there.end().send(KIB)));
            client.awaitReceived(49 * KIB);
        }
    }

    @Test
    void aStalledPeerIsReset() {
        try (Peer server = Agent.start("-Dio.nettysmc.handshakeTimeout=1s");
                Peer client = Peer.start()) {
            InetSocketAddress there = server.get(
                    serving -> serving.option(ChannelOption.AUTO_READ, false).listen());
            client.run(connecting -> {
                End end = connecting.eager().connect(there);
                eventually(() -> {
                    await(end.send(KIB));
                    assertThat(end.smc().dataPath()).isEqualTo(DataPath.SHARED_MEMORY);
                });
            });
            server.run(Node::accept);
            client.pause();

            assertRefused(server, "handshakeTimeout");

            client.resume();
            for (Peer peer : new Peer[] {server, client}) {
                peer.run(told -> {
                    told.end().setReading(true);
                    told.end().awaitEvent(End.Event.EXCEPTION);
                });
            }
        }
    }
}
