package io.nettysmc.testsuite.behaviour;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.netty.channel.epoll.Epoll;
import io.netty.channel.unix.Socket;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.SmcException;
import io.nettysmc.channel.SmcServerSocketChannel;
import io.nettysmc.channel.SmcSocketChannel;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.engine.linux.PrivateFields;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Channels that take over a socket which was opened elsewhere. */
class DescriptorsTest {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    @AutoClose
    private final Node client = Node.smc();

    @AutoClose
    private final Node server = Node.smc();

    @BeforeAll
    static void loadNettysSockets() {
        Epoll.ensureAvailability();
    }

    /** The listener is blocking, as systemd's are. A channel that left it so would block its loop in accept. */
    @Test
    void anInheritedListenerServesOnSharedMemory() throws IOException {
        ServerSocketChannel given = ServerSocketChannel.open().bind(ANY_PORT);
        SmcServerSocketChannel listener = new SmcServerSocketChannel(copyOf(given));
        assertThat(listener.isActive()).isTrue();
        assertThat(listener.localAddress()).isEqualTo(given.getLocalAddress());
        given.close();

        server.serve(listener);

        Pair.connect(client, server, listener.localAddress())
                .exchangeUntil(DataPath.SHARED_MEMORY)
                .assertUsesFabric();
    }

    @Test
    void socketsThatWereOnlyOpenedAreBoundAndConnectedAsUsual() {
        SmcServerSocketChannel listener =
                new SmcServerSocketChannel(Socket.newSocketStream().intValue());
        assertThat(listener.isActive()).isFalse();
        server.serve(listener);
        await(listener.bind(ANY_PORT));

        SmcSocketChannel channel = new SmcSocketChannel(Socket.newSocketStream().intValue());
        Future<End> end = client.adopt(channel);
        await(channel.connect(listener.localAddress()));

        new Pair(await(end), server.accept())
                .exchangeUntil(DataPath.SHARED_MEMORY)
                .assertUsesFabric();
    }

    /** Were it to move, the two ends would count the stream from different bytes. */
    @Test
    void aConnectedSocketStaysOnTcpAndSaysWhy() throws IOException {
        SocketChannel given = SocketChannel.open(server.eager().listen());
        End accepted = server.accept();
        accepted.send(100);
        given.socket().getInputStream().readNBytes(100);
        SmcSocketChannel channel = new SmcSocketChannel(copyOf(given));
        given.close();
        assertThat(channel.isActive()).isTrue();
        assertThat(channel.remoteAddress()).isEqualTo(accepted.channel().localAddress());

        End end = await(client.eager().adopt(channel));
        end.onLoop(() -> end.skip(100));
        new Pair(end, accepted).exchange(64 * KIB).exchange(MIB);

        assertThat(end.fallbackReason()).isEqualTo(FallbackReason.DISABLED);
        assertThat(channel.fallback().message()).contains("connected already");
        assertThat(accepted.smc().dataPath()).isEqualTo(DataPath.TCP);
    }

    @Test
    void aConnectedSocketCannotRequireAFabric() throws IOException {
        try (SocketChannel given = SocketChannel.open(server.listen())) {
            SmcSocketChannel channel = new SmcSocketChannel(copyOf(given));

            assertThat(failureOf(client.mode(UpgradeMode.REQUIRED).adopt(channel)))
                    .isInstanceOfSatisfying(
                            SmcException.class, e -> assertThat(e.reason()).isEqualTo(FallbackReason.DISABLED));
        }
    }

    @Test
    void anythingElseIsRefusedAndLeftOpen() throws IOException {
        for (Socket other : List.of(Socket.newSocketDgram(), Socket.newSocketDomain())) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> new SmcSocketChannel(other.intValue()))
                    .withMessageContaining("TCP socket");
            assertThatIllegalArgumentException().isThrownBy(() -> new SmcServerSocketChannel(other.intValue()));
            other.close();
        }
        assertThatIllegalArgumentException().isThrownBy(() -> new SmcSocketChannel(-1));
    }

    /** Passes the descriptor through a Unix socket, as a supervisor would. */
    private static int copyOf(java.nio.channels.Channel channel) throws IOException {
        String name = "netty-smc-test/" + UUID.randomUUID();
        try (Rollback sockets = new Rollback()) {
            UnixSocket listener = sockets.hold(UnixSocket.open(), UnixSocket::close);
            UnixSocket sender = sockets.hold(UnixSocket.open(), UnixSocket::close);
            listener.listen(name);
            sender.connect(name);
            sender.send(new byte[1], PrivateFields.descriptorOf(channel));
            List<Integer> received = new ArrayList<>();
            sockets.hold(listener.accept(), UnixSocket::close).receive(new byte[1], received);
            return received.get(0);
        }
    }
}
