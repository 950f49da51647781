package io.nettysmc.engine.linux;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.nettysmc.testsupport.OpenFiles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.StandardProtocolFamily;
import java.nio.channels.SocketChannel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TcpSocketsTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private static void assertIsOurs(long inode) throws IOException {
        assertThat(OpenFiles.countMatching("socket:\\[" + inode + "]")).isOne();
    }

    private static InetSocketAddress local(Socket socket) {
        return (InetSocketAddress) socket.getLocalSocketAddress();
    }

    /** The JDK's sockets are dual-stack where they can be, so the kernel holds IPv4-mapped addresses. */
    @ParameterizedTest
    @ValueSource(strings = {"127.0.0.1", "::1"})
    void findsBothEndsOfAConnection(String literal) throws IOException {
        InetAddress address = InetAddress.getByName(literal);
        assumeTrue(NetworkInterface.getByInetAddress(address) != null, "this host lacks " + literal);
        try (ServerSocket listener = new ServerSocket(0, 1, address);
                Socket client = new Socket(address, listener.getLocalPort());
                Socket server = listener.accept()) {
            assertIsOurs(TcpSockets.inodeOf(local(client), local(server)));
            assertIsOurs(TcpSockets.inodeOf(local(server), local(client)));
        }
    }

    @Test
    void theKernelCanAnswer() throws IOException {
        assertThat(TcpSockets.canAnswer()).isTrue();
    }

    @Test
    void findsAHalfClosedIpv4Socket() throws IOException {
        InetAddress address = InetAddress.getByName("127.0.0.1");
        try (ServerSocket listener = new ServerSocket(0, 1, address);
                SocketChannel client = SocketChannel.open(StandardProtocolFamily.INET)) {
            client.connect(listener.getLocalSocketAddress());
            try (Socket server = listener.accept()) {
                client.shutdownOutput();
                assertThat(server.getInputStream().read()).isEqualTo(-1);
                InetSocketAddress clientAddress = local(client.socket());
                assertIsOurs(TcpSockets.inodeOf(clientAddress, local(server)));
                assertIsOurs(TcpSockets.inodeOf(local(server), clientAddress));
            }
        }
    }

    @Test
    void aListenerIsNoConnection() throws IOException {
        try (ServerSocket listener = new ServerSocket(0, 1, LOOPBACK);
                Socket unconnected = new Socket()) {
            unconnected.bind(new InetSocketAddress(LOOPBACK, 0));
            InetSocketAddress listening = (InetSocketAddress) listener.getLocalSocketAddress();
            assertThat(TcpSockets.inodeOf(listening, local(unconnected))).isEqualTo(TcpSockets.NONE);
            assertThat(TcpSockets.inodeOf(local(unconnected), listening)).isEqualTo(TcpSockets.NONE);
        }
    }

    @Test
    void aClosedSocketIsNotFound() throws IOException {
        try (ServerSocket listener = new ServerSocket(0, 1, LOOPBACK)) {
            InetSocketAddress closed;
            try (Socket client = new Socket(LOOPBACK, listener.getLocalPort())) {
                closed = local(client);
            }
            try (Socket server = listener.accept()) {
                assertThat(TcpSockets.inodeOf(closed, local(server))).isEqualTo(TcpSockets.NONE);
            }
        }
    }
}
