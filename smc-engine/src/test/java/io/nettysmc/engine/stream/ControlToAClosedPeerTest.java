package io.nettysmc.engine.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.nettysmc.engine.linux.Bytes;
import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.PrivateFields;
import io.nettysmc.engine.linux.SocketOptions;
import io.nettysmc.engine.loop.EpollWait;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.Loops;
import io.nettysmc.engine.settings.SocketSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A token or CLC message that reaches a closed socket draws a reset from the kernel. The application must not notice:
 * its calls succeed and fail as if the transport had written nothing.
 */
@Timeout(60)
class ControlToAClosedPeerTest {
    private static final byte[] CONTROL = new byte[Records.HEADER_SIZE];
    private static final int LENGTH = 100;
    private static final int IP_MINTTL = 21;

    private final EpollWait epoll = new EpollWait();
    private final Loop loop = Loops.strict(epoll, System::nanoTime);
    private final StreamContext context =
            new StreamContext(loop, ByteBuffer.allocateDirect(StreamContext.SCRATCH_SIZE));
    private final Bytes buffer = new Bytes(LENGTH);
    private InetSocket descriptor;
    private KernelTcpSocket socket;
    private Connection connection;
    private java.net.Socket peer;

    @BeforeEach
    void connect() throws IOException {
        Linux.probe();
        try (ServerSocketChannel listener =
                ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            descriptor = InetSocket.openTcp(false);
            descriptor.connect((InetSocketAddress) listener.getLocalAddress());
            peer = listener.accept().socket();
        }
        socket = new KernelTcpSocket(descriptor);
        connection = new Connection(socket, new SocketSettings(), Loops.NOBODY, () -> {});
        connection.enter(context);
        connection.open(Streams.NO_OBSERVER);
    }

    @AfterEach
    void close() throws IOException {
        connection.dispose();
        context.close();
        epoll.close();
        peer.close();
    }

    @ParameterizedTest(name = "and {0} more messages")
    @ValueSource(ints = {0, 2})
    void theFirstWriteSucceedsAndTheSecondFails(int more) throws Exception {
        write();
        peer.getInputStream().readNBytes(LENGTH);
        closePeer();
        sendToken();
        awaitReset();
        for (int i = 0; i < more; i++) {
            connection.tcpPath().output().sendControl(CONTROL);
            flushControl();
        }

        assertThat(connection.reader().read(buffer.address, LENGTH)).isEqualTo(-1);
        assertThat(write()).isEqualTo(LENGTH);
        assertWriteFails();
    }

    @Test
    void theOutputCanStillBeShutDown() throws Exception {
        closePeer();
        sendToken();
        awaitReset();

        connection.writer().shutdownOutput();

        assertThat(connection.isOutputFinished()).isTrue();
        assertThat(connection.reader().read(buffer.address, LENGTH)).isEqualTo(-1);
    }

    @Test
    void aResetThatTheApplicationDrewIsReported() throws Exception {
        closePeer();
        write();
        awaitReset();
        sendToken();

        assertWriteFails();
    }

    @Test
    void soIsOneThatThePeerChoseAfterItsFin() throws Exception {
        peer.shutdownOutput();
        sendToken();
        runUntil(() -> connection.reader().isEnding() && socket.unacknowledged() == 0);
        resetPeer();

        assertWriteFails();
    }

    @Test
    void shuttingDownFailsAfterAReadHasReportedAResetThatMetOurControl() throws Exception {
        resetWhileControlIsUnacknowledged();
        assertThatIOException().isThrownBy(() -> connection.reader().read(buffer.address, LENGTH));

        assertShutdownFails();
    }

    @Test
    void shuttingDownFailsAfterAWriteHasReportedIt() throws Exception {
        resetWhileControlIsUnacknowledged();
        assertThatIOException().isThrownBy(this::write).withMessageContaining("reset");

        assertShutdownFails();
    }

    @Test
    void shuttingDownFailsAfterAControlMessageHasFoundAReset() throws Exception {
        resetPeer();
        sendToken();

        assertShutdownFails();
    }

    /** The peer could not tell that reset from one for unread bytes of its own, since its message was acknowledged. */
    @Test
    void aCloseThatHasLingeredDropsAMessageWhoseEventIsStillToCome() throws Exception {
        connection.tcpPath().input().expectControl();
        connection.tcpPath().input().expect(Streams.RECORDS_AT_ONCE);
        setPeerDeaf(true);
        connection.close(() -> {});
        setPeerDeaf(false);
        peer.getOutputStream().write(Records.bare(Records.END, 0));
        while (socket.unacknowledged() > 0 || socket.available() == 0) {
            TimeUnit.MILLISECONDS.sleep(1);
        }

        connection.step();

        assertThat(descriptor.isOpen()).isFalse();
        assertThatNoException().isThrownBy(() -> peer.getOutputStream().write(1));
    }

    /** A deaf peer's kernel drops every packet whose time to live is below the highest, and so acknowledges none. */
    private void setPeerDeaf(boolean deaf) throws IOException {
        InetSocket.adoptTcp(PrivateFields.descriptorOf(peer.getChannel()))
                .options()
                .set(SocketOptions.IPPROTO_IP, IP_MINTTL, deaf ? 255 : 0);
    }

    private void resetWhileControlIsUnacknowledged() throws Exception {
        setPeerDeaf(true);
        sendToken();
        assertThat(socket.unacknowledged()).isEqualTo(CONTROL.length);
        resetPeer();
    }

    private void resetPeer() throws Exception {
        peer.setSoLinger(true, 0);
        peer.close();
        runUntil(() -> connection.reader().isEnding() && descriptor.remoteAddress() == null);
    }

    private void closePeer() throws Exception {
        peer.close();
        runUntil(connection.reader()::isEnding);
    }

    private void sendToken() throws Exception {
        connection
                .tcpPath()
                .output()
                .placeMarker(CONTROL, connection.tcpPath().output().plainOffset());
        flushControl();
    }

    private void flushControl() throws Exception {
        connection.wake();
        runUntil(() -> !connection.tcpPath().output().hasControl());
    }

    private void awaitReset() throws Exception {
        runUntil(() -> descriptor.remoteAddress() == null);
    }

    private void runUntil(Callable<Boolean> condition) throws Exception {
        while (!condition.call()) {
            TimeUnit.MILLISECONDS.sleep(1); // This lets the test's time-out interrupt the loop.
            epoll.select(0);
            loop.work().runJobs();
        }
    }

    private long write() throws IOException {
        return connection.writer().write((data, room) -> data.add(buffer.address, LENGTH));
    }

    private void assertShutdownFails() {
        assertThatIOException()
                .isThrownBy(connection.writer()::shutdownOutput)
                .matches(e -> ErrnoException.is(e, ErrnoException.ENOTCONN));
    }

    private void assertWriteFails() {
        assertThatIOException().isThrownBy(this::write).matches(TcpSocket::isBrokenPipe);
    }
}
