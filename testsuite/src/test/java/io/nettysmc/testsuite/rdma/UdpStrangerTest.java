package io.nettysmc.testsuite.rdma;

import static io.nettysmc.testsuite.support.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.MockTokens;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Sequence;
import io.nettysmc.testsuite.support.Waiting;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A stranger holds the UDP port with the number of the peer's TCP port, and says all that a peer would. */
@Tag("rdma")
class UdpStrangerTest {
    private final Fabric fabric = Fabric.rdma();

    @AutoClose
    private final Node node = Node.smc(fabric, new SmcIoHandlerConfig().setHandshakeTimeout(Waiting.DEADLINE))
            .option(SmcChannelOption.UPGRADE_THRESHOLD, 0)
            .option(SmcChannelOption.MEETING_TIMEOUT_MILLIS, 5_000);

    private static void assertOnlyTheApplicationsBytes(End real, Socket plain) throws IOException {
        await(real.send(100));
        await(real.channel().shutdownOutput());
        byte[] bytes = plain.getInputStream().readAllBytes();
        assertThat(bytes).hasSize(100);
        new Sequence(plain.getPort(), plain.getLocalPort()).verify(ByteBuffer.wrap(bytes));
    }

    @Test
    void aPlainClientGetsNoTokenAndNoDatagram() throws IOException {
        InetSocketAddress address = node.listen();
        try (Socket plain = new Socket(address.getAddress(), address.getPort());
                MockSideChannel stranger = new MockSideChannel(plain, new MockTokens(true, 0))) {
            End real = node.accept();
            stranger.talkUntil(() -> real.fallbackReason() == FallbackReason.NO_ANSWER);
            assertOnlyTheApplicationsBytes(real, plain);
            assertThat(stranger.tokens.hasHeard()).isFalse();
        }
    }

    @Test
    void aPlainServerGetsNoToken() throws IOException {
        try (ServerSocketChannel listener = MockTokens.listen(fabric.address())) {
            End real = node.connect((InetSocketAddress) listener.getLocalAddress());
            try (SocketChannel plain = listener.accept();
                    MockSideChannel stranger = new MockSideChannel(
                            plain.socket(), new MockTokens(false, MockTokens.synTimestampOf(plain) + 600_000))) {
                stranger.talkUntil(() -> real.fallbackReason() == FallbackReason.PEER_UNPROVEN);
                assertOnlyTheApplicationsBytes(real, plain.socket());
            }
        }
    }

    /** It knows even the SYN, and has the server send a token of its making. It cannot read what the client sends. */
    @Test
    void chosenBytesGetNoHandshake() throws IOException {
        try (ServerSocketChannel listener = MockTokens.listen(fabric.address())) {
            End real = node.patient().connect((InetSocketAddress) listener.getLocalAddress());
            try (SocketChannel server = listener.accept();
                    MockSideChannel stranger = new MockSideChannel(
                            server.socket(), new MockTokens(false, MockTokens.synTimestampOf(server)))) {
                stranger.talkUntil(stranger.tokens::isPlaceAcknowledged);
                server.write(ByteBuffer.wrap(stranger.tokens.token()));
                stranger.talkUntil(() -> server.socket().getInputStream().available() > 0);
                stranger.tokens.guessSecret();
                stranger.talkUntil(() -> real.fallbackReason() == FallbackReason.PEER_UNPROVEN);

                assertThat(stranger.tokens.isAccepted()).isFalse();
                assertThat(server.socket().getInputStream().available())
                        .as("the token, and no Proposal")
                        .isEqualTo(MockTokens.TOKEN);
            }
        }
    }
}
