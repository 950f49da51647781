package io.nettysmc.engine.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.linux.Bytes;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.PrivateFields;
import io.nettysmc.engine.loop.Loops;
import io.nettysmc.engine.settings.SocketSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A write with nothing to send does not show a full socket. No event would follow, and here none ever comes. */
@Timeout(60)
class EmptyWritesTest {
    private static final int FILE_SIZE = 1000;

    private final Bytes buffer = new Bytes(1);
    private Connection connection;
    private Socket peer;
    private FileChannel file;

    @BeforeEach
    void connect(@TempDir Path folder) throws IOException {
        Linux.probe();
        file = FileChannel.open(Files.write(folder.resolve("file"), new byte[FILE_SIZE]));
        InetSocket socket = InetSocket.openTcp(false);
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            socket.connect((InetSocketAddress) listener.getLocalSocketAddress());
            peer = listener.accept();
        }
        connection = new Connection(new KernelTcpSocket(socket), new SocketSettings(), Loops.NOBODY, () -> {});
        connection.enter(new StreamContext(
                Loops.strict(Loops.DEAF, () -> 0), ByteBuffer.allocateDirect(StreamContext.SCRATCH_SIZE)));
    }

    @AfterEach
    void close() throws IOException {
        connection.closeNow();
        peer.close();
        file.close();
    }

    private long sendFile(long position, long length) throws IOException {
        return connection.writer().sendFile(PrivateFields.descriptorOf(file), position, length);
    }

    private long writeByte() throws IOException {
        return connection.writer().write(buffer.address, 1);
    }

    @Test
    void theEndOfAFileLeavesRoom() throws IOException {
        assertThat(sendFile(0, 2 * FILE_SIZE)).isEqualTo(FILE_SIZE);
        assertThat(sendFile(FILE_SIZE, FILE_SIZE)).isZero();
        assertThat(writeByte()).isOne();
    }

    @Test
    void noBytesOfAFileLeaveRoom() throws IOException {
        assertThat(sendFile(0, 0)).isZero();
        assertThat(writeByte()).isOne();
    }

    @Test
    void anEmptyBufferLeavesRoom() throws IOException {
        assertThat(connection.writer().tryWrite(buffer.address, 0)).isZero();
        assertThat(writeByte()).isOne();
    }

    @Test
    void anEmptyBufferMakesNoRecord() throws IOException {
        connection.tcpPath().output().beginRecords();
        assertThat(connection.writer().write(buffer.address, 0)).isZero();
        connection.writer().shutdownOutput();
        assertThat(peer.getInputStream().readAllBytes()).isEmpty();
    }

    @Test
    void aFullSocketLeavesNone() throws IOException {
        while (sendFile(0, FILE_SIZE) > 0) {
            Thread.onSpinWait();
        }
        assertThat(writeByte()).isZero();
        assertThat(connection.writer().isWritable()).isFalse();
    }
}
