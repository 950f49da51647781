package io.nettysmc.testsuite.containers;

import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.rendezvous.SocketName;
import io.nettysmc.testsuite.support.MockTokens;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;

/** Comes to a connection's name in the shared directory, and poses as the peer. It runs in a container. */
final class Impostor implements AutoCloseable {
    final MockTokens tokens;
    private final InetSocketAddress client;
    private final UnixSocket socket = UnixSocket.open();
    private final List<Integer> descriptors = new ArrayList<>();
    private byte[] lastSent;
    private boolean left;

    /** Joins the end that waits at the name for {@code client}. */
    Impostor(InetSocketAddress client, MockTokens tokens) throws IOException {
        this.client = client;
        this.tokens = tokens;
        SocketName name = Stranger.entryFor(client);
        eventually(() -> assertThat(name.connect(socket)).isEqualTo(UnixSocket.Answer.CONNECTED));
    }

    /** Sends its state whenever that changes, and also by UDP to the client, as a server's address check asks. */
    void talkUntil(Callable<Boolean> condition) {
        eventually(() -> {
            byte[] message = tokens.message(MockTokens.VERSION);
            if (!Arrays.equals(message, lastSent)) {
                try (DatagramSocket udp = new DatagramSocket()) {
                    udp.send(new DatagramPacket(message, message.length, client));
                }
                socket.send(message);
                lastSent = message;
            }
            byte[] heard = new byte[MockTokens.MESSAGE];
            int length = socket.receive(heard, descriptors);
            left = length == UnixSocket.END;
            if (length > 0) {
                tokens.hear(heard);
            }
            assertThat(condition.call()).isTrue();
        });
    }

    void assertTurnedAway() {
        talkUntil(() -> left);
        assertThat(tokens.isAccepted()).isFalse();
        assertThat(descriptors).isEmpty();
    }

    @Override
    public void close() {
        socket.close();
    }
}
