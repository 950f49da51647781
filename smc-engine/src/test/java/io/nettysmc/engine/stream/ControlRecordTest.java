package io.nettysmc.engine.stream;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.linux.Bytes;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.Loops;
import io.nettysmc.engine.rdma.ClcRecords;
import io.nettysmc.engine.settings.SocketSettings;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A control record lies between two bytes, of which the application has read the first. */
class ControlRecordTest {
    private final ScriptedSocket socket = new ScriptedSocket();
    private final Loop loop = Loops.strict(socket, () -> 0);
    private final Connection connection = new Connection(socket, new SocketSettings(), Loops.NOBODY, () -> {});
    private final Bytes buffer = new Bytes(16);
    private int handled;

    @BeforeEach
    void readFirstByte() throws IOException {
        connection.enter(new StreamContext(loop, ByteBuffer.allocateDirect(StreamContext.SCRATCH_SIZE)));
        connection.open(Streams.NO_OBSERVER);
        connection.tcpPath().input().useControl(new ClcRecords(message -> {}, () -> handled++));
        connection.tcpPath().input().expect(Streams.RECORDS_AT_ONCE);
        ByteBuffer records = ByteBuffer.allocate(3 * Records.HEADER_SIZE + 2);
        records.putInt(Records.DATA << 24).putInt(1).putLong(0).put((byte) 'a');
        records.put(Records.bare(ClcRecords.LINK_LOST, 1));
        records.putInt(Records.DATA << 24).putInt(1).putLong(1).put((byte) 'b');
        socket.feed(records.array());
        assertThat(read()).isEqualTo("a");
    }

    @AfterEach
    void close() {
        connection.closeNow();
    }

    private String read() throws IOException {
        return new String(buffer.first(connection.reader().read(buffer.address, 16)), US_ASCII);
    }

    @Test
    void aReadStopsThereAndTheNextStepHandlesIt() throws IOException {
        assertThat(read()).isEmpty();
        assertThat(handled).isZero();
        assertThat(connection.reader().mayBeReadable()).isTrue();

        loop.work().runJobs();
        assertThat(handled).isOne();
        assertThat(read()).isEqualTo("b");
    }

    @Test
    void aReaderThatCannotWaitTakesTheStepItself() throws IOException {
        assertThat(read()).isEmpty();
        connection.reader().lookAgain();
        assertThat(handled).isOne();
        assertThat(read()).isEqualTo("b");
        connection.reader().lookAgain();
        assertThat(handled).isOne();
    }

    @Test
    void aCloseFindsTheUnreadByteBehindIt() throws IOException {
        assertThat(read()).isEmpty();
        connection.close(() -> {});
        assertThat(socket.isReset()).isTrue();
    }
}
