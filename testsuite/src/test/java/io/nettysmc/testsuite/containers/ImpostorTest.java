package io.nettysmc.testsuite.containers;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.FallbackReason;
import io.nettysmc.testsuite.support.MockTokens;
import io.nettysmc.testsuite.support.Node;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import org.junit.jupiter.api.Test;

/**
 * A stranger in the shared directory says all that a peer would. The real peer is a socket that the test works by hand,
 * in the stranger's container, so that the stranger can have it send chosen bytes.
 */
class ImpostorTest extends TwoContainers {
    // Each is used only in the JVM of the stranger's container.
    private static ServerSocketChannel listener;
    private static SocketChannel peer;

    private InetSocketAddress connectToTheMockServer() {
        InetAddress host = server.address(0).getAddress();
        InetSocketAddress address = server.peer().get(there -> {
            listener = MockTokens.listen(host);
            return (InetSocketAddress) listener.getLocalAddress();
        });
        InetSocketAddress origin = client.peer()
                .get(there ->
                        Traffic.lookingAtOnce(there).connect(address).channel().localAddress());
        server.peer().run(there -> {
            peer = listener.accept();
            listener.close();
        });
        return origin;
    }

    private static void assertPeerHasRead(int count) throws IOException {
        try (SocketChannel closing = peer) {
            assertThat(closing.socket().getInputStream().available()).isEqualTo(count);
        }
    }

    @Test
    void aPlainServerGetsNoToken() {
        InetSocketAddress origin = connectToTheMockServer();
        server.peer().run(there -> {
            int otherSyn = MockTokens.synTimestampOf(peer) + 600_000;
            try (Impostor impostor = new Impostor(origin, new MockTokens(false, otherSyn))) {
                impostor.assertTurnedAway();
            }
        });
        client.peer().run(there -> there.end().awaitFallback(FallbackReason.PEER_UNPROVEN));
        server.peer().run(there -> assertPeerHasRead(0));
    }

    @Test
    void aServerDoesNotEvenLookForAPlainClient() {
        server.peer().run(Node::eager);
        InetSocketAddress address = server.serve();
        client.peer().run(there -> peer = SocketChannel.open(address));
        server.peer().run(there -> {
            there.accept().awaitFallback(FallbackReason.NO_ANSWER);
            assertThat(there.end().smc().fallback().message()).contains("did not mark");
        });
        client.peer().run(there -> assertPeerHasRead(0));
    }

    /** It knows even the SYN. */
    @Test
    void chosenBytesFromTheServerGetNoConnection() {
        InetSocketAddress origin = connectToTheMockServer();
        server.peer().run(there -> {
            try (Impostor impostor = new Impostor(origin, new MockTokens(false, MockTokens.synTimestampOf(peer)))) {
                impostor.talkUntil(impostor.tokens::isPlaceAcknowledged);
                peer.write(ByteBuffer.wrap(impostor.tokens.token()));
                guessOnceATokenHasCome(impostor);
            }
        });
        client.peer().run(there -> there.end().awaitFallback(FallbackReason.PEER_UNPROVEN));
        server.peer().run(there -> assertPeerHasRead(MockTokens.TOKEN));
    }

    @Test
    void chosenBytesFromTheClientGetNoConnection() {
        server.peer().run(Node::eager);
        InetSocketAddress address = server.serve();
        client.peer().run(there -> {
            peer = MockTokens.connectMarked(address);
            try (Impostor impostor =
                    new Impostor((InetSocketAddress) peer.getLocalAddress(), new MockTokens(true, 0))) {
                impostor.talkUntil(() -> peer.socket().getInputStream().available() > 0);
                peer.write(ByteBuffer.wrap(impostor.tokens.token()));
                guessOnceATokenHasCome(impostor);
            }
        });
        server.peer().run(there -> there.accept().awaitFallback(FallbackReason.PEER_UNPROVEN));
        client.peer().run(there -> peer.close());
    }

    private static void guessOnceATokenHasCome(Impostor impostor) {
        impostor.talkUntil(() -> peer.socket().getInputStream().available() > 0);
        impostor.tokens.guessSecret();
        impostor.assertTurnedAway();
    }
}
