package io.nettysmc.engine.linux;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A witness holds its socket open until it is revoked. The peer must see a close at once all the same. */
class WitnessedCloseTest {
    private InetSocket socket;
    private Socket peer;
    private EpollWitness witness;

    @BeforeEach
    void connect() throws IOException {
        Linux.probe();
        socket = InetSocket.openTcp(false);
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            socket.connect((InetSocketAddress) listener.getLocalSocketAddress());
            peer = listener.accept();
        }
        peer.setSoTimeout(30_000);
        witness = new EpollWitness(socket.fd(), 0, socket.fd(), socket::onWitnessed);
    }

    @AfterEach
    void revoke() throws IOException, InterruptedException {
        witness.revoke(false);
        peer.close();
        Descriptors.awaitDisposal();
    }

    @Test
    void theLastBytesAreFollowedByTheEnd() throws IOException {
        socket.send(new byte[] {7});
        socket.close();
        assertThat(peer.getInputStream().readAllBytes()).containsExactly(7);
    }

    @Test
    void unreadBytesReset() throws IOException {
        peer.getOutputStream().write(7);
        assertThat(Syscalls.poll(socket.fd(), Syscalls.POLLIN, 30_000)).isPositive();
        socket.close();
        assertThatThrownBy(peer.getInputStream()::read).hasMessageContaining("reset");
    }

    @Test
    void lingerZeroResets() throws IOException {
        socket.options().setResetOnClose(true);
        socket.close();
        assertThatThrownBy(peer.getInputStream()::read).hasMessageContaining("reset");
    }
}
