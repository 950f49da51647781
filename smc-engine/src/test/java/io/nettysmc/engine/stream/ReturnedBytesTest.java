package io.nettysmc.engine.stream;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.linux.Bytes;
import io.nettysmc.engine.linux.Gather;
import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.Loops;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a mock peer that returns to plain TCP can make this end hold, and send again. */
class ReturnedBytesTest implements ReturnToPlain.Listener {
    private static final String WRITTEN = "0123456789";

    private final ByteArrayOutputStream wire = new ByteArrayOutputStream();
    private final ScriptedSocket socket = new ScriptedSocket() {
        @Override
        public long write(long prefix, int prefixLength, Gather data, long limit) throws IOException {
            long count = super.write(prefix, prefixLength, data, limit);
            ByteBuffer joined = Bytes.join(prefix, prefixLength, data, limit);
            while (joined.hasRemaining()) {
                wire.write(joined.get());
            }
            return count;
        }

        @Override
        public void set(Option option, int value) {
            resetsOnClose = option == Option.RESET_ON_CLOSE ? value != 0 : resetsOnClose;
        }
    };
    private final Loop loop = Loops.strict(socket, () -> 0);
    private Connection connection;
    private long mappedBefore;
    private long budget = Long.MAX_VALUE;
    private long charged;
    private boolean resetsOnClose;

    @BeforeEach
    void writeAndHearStop() throws IOException {
        Linux.probe();
        mappedBefore = Memory.totalMapped();
        connection = new Connection(socket, new SocketSettings(), Loops.NOBODY, () -> {});
        connection.enter(new StreamContext(loop, ByteBuffer.allocateDirect(StreamContext.SCRATCH_SIZE)));
        connection.open(Streams.NO_OBSERVER);
        connection.tcpPath().returnToPlain().setListener(this);
        connection.tcpPath().input().expect(Streams.RECORDS_AT_ONCE);
        connection.tcpPath().output().beginRecords();
        write(WRITTEN);
        feed(Records.STOP, 0, "");
        wire.reset();
    }

    @AfterEach
    void nothingIsKept() {
        connection.closeNow();
        assertThat(charged).isZero();
        assertThat(Memory.totalMapped()).isEqualTo(mappedBefore);
    }

    private void write(String text) throws IOException {
        Bytes bytes = new Bytes(text.length()).put(text.getBytes(US_ASCII));
        assertThat(connection.writer().write(bytes.address, text.length())).isEqualTo(text.length());
    }

    private void feed(byte type, long offset, String payload) {
        ByteBuffer record = ByteBuffer.allocate(Records.HEADER_SIZE + payload.length());
        Records.writeHeader(record, type, payload.length(), offset);
        socket.feed(record.put(Records.HEADER_SIZE, payload.getBytes(US_ASCII)).array());
        loop.work().runJobs();
    }

    private void assertResetFor(Reason reason) {
        assertThat(connection.failure())
                .isInstanceOfSatisfying(
                        Refusal.class, why -> assertThat(why.reason()).isEqualTo(reason));
        assertThat(socket.isReset()).isTrue();
        assertThat(wire.size()).isZero();
    }

    @Test
    void theyGoOutPlainAheadOfNewBytes() throws IOException {
        feed(Records.UNREAD, 4, "456");
        feed(Records.UNREAD, 7, "789");
        assertThat(charged).isEqualTo(6);
        assertThat(resetsOnClose).isTrue();
        assertThat(connection.writer().write(new Bytes(1).address, 1)).isZero();

        feed(Records.PLAIN, 0, "");
        write("new");
        assertThat(wire.toString(US_ASCII)).isEqualTo("456789new");
        assertThat(charged).isZero();
        assertThat(resetsOnClose).isFalse();
        assertThat(connection.tcpPath().isAllPlain()).isTrue();
    }

    @Test
    void theyMustFitThePeersShareOfMemory() {
        budget = 5;
        feed(Records.UNREAD, 4, "456");
        assertResetFor(Reason.MEMORY_BUDGET);
    }

    @Test
    void theyCannotBeginBeforeTheStream() {
        feed(Records.UNREAD, -1, "x");
        assertResetFor(Reason.PROTOCOL_ERROR);
    }

    @Test
    void theyCannotBeMoreThanWasSent() {
        feed(Records.UNREAD, 8, "89x");
        assertResetFor(Reason.PROTOCOL_ERROR);
    }

    @Test
    void theyCannotHaveAGap() {
        feed(Records.UNREAD, 4, "45");
        feed(Records.UNREAD, 7, "789");
        assertResetFor(Reason.PROTOCOL_ERROR);
    }

    @Test
    void theyCannotStopShort() {
        feed(Records.UNREAD, 4, "45");
        feed(Records.PLAIN, 0, "");
        assertResetFor(Reason.PROTOCOL_ERROR);
    }

    @Test
    void aPeerThatEndsHalfWayFailsTheWritesThatWait() {
        feed(Records.UNREAD, 4, "45");
        socket.feedEnd();
        assertThat(connection.failure()).hasMessageContaining("reset");
    }

    @Override
    public void onPlainForGood(Refusal why) {}

    @Override
    public Runnable takeMemory(int bytes) throws Refusal {
        if (bytes > budget) {
            throw new Refusal(Reason.MEMORY_BUDGET, "The budget is used up.");
        }
        charged += bytes;
        return () -> charged -= bytes;
    }
}
