package io.nettysmc.engine.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.nettysmc.engine.linux.Bytes;
import io.nettysmc.engine.linux.Gather;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.linux.Linux;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Checks against the kernel what the engine, and the simulation's socket, take for granted about resets. */
@Timeout(60)
class KernelTcpSocketTest {
    private final Bytes buffer = new Bytes(64 * 1024);
    private final Gather data = new Gather();
    private InetSocket descriptor;
    private KernelTcpSocket socket;
    private java.net.Socket peer;

    @BeforeEach
    void connect() throws IOException {
        Linux.probe();
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            descriptor = InetSocket.openTcp(false);
            descriptor.connect((InetSocketAddress) listener.getLocalSocketAddress());
            peer = listener.accept();
        }
        socket = new KernelTcpSocket(descriptor);
        data.add(buffer.address, buffer.buffer.capacity());
    }

    @AfterEach
    void close() throws IOException {
        data.release();
        socket.close();
        peer.close();
    }

    @Test
    void nothingIsUnacknowledgedAfterAReset() throws Exception {
        while (socket.write(0, 0, data, Long.MAX_VALUE) > 0) {
            Thread.onSpinWait();
        }
        assertThat(socket.unacknowledged()).isPositive();
        resetFromPeer();
        assertThat(socket.unacknowledged()).isZero();
    }

    @Test
    void aWriteTakesTheResetFromTheReader() throws Exception {
        peer.getOutputStream().write(1);
        resetFromPeer();
        assertThatIOException().isThrownBy(() -> socket.write(0, 0, data, 1)).matches(e -> !TcpSocket.isBrokenPipe(e));
        assertThat(socket.read(buffer.address, 2)).isOne();
        assertThat(socket.read(buffer.address, 2)).isEqualTo(-1);
    }

    @Test
    void aResetAfterTheFinIsABrokenPipe() throws Exception {
        peer.shutdownOutput();
        resetFromPeer();
        assertThat(socket.read(buffer.address, 1)).isEqualTo(-1);
        assertThatIOException().isThrownBy(() -> socket.write(0, 0, data, 1)).matches(TcpSocket::isBrokenPipe);
    }

    private void resetFromPeer() throws IOException, InterruptedException {
        peer.setSoLinger(true, 0);
        peer.close();
        while (descriptor.remoteAddress() != null) {
            Thread.sleep(1);
        }
    }
}
