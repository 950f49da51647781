package io.nettysmc.engine.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nettysmc.engine.ring.Snapshot;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CdcTest {
    private static final int D = Snapshot.DONE_WRITING;
    private static final int C = Snapshot.CLOSED;

    /** Frame, sequence, token, producer, consumer, flags. */
    private static final int[][] CAPTURED = {
        {17, 1, 1, 5, 0, 0},
        {23, 1, 1, 5, 5, 0},
        {27, 2, 1, 16, 5, 0},
        {32, 2, 1, 16, 16, 0},
        {34, 3, 1, 16, 16, D},
        {37, 3, 1, 16, 16, C},
        {39, 4, 1, 16, 16, D | C},
        {68, 1, 2, 7, 0, 0},
        {72, 1, 2, 7, 7, 0},
        {75, 2, 2, 7, 7, D},
        {78, 2, 2, 7, 7, C},
        {80, 3, 2, 7, 7, D | C},
    };

    @Test
    void readsAndWritesEveryCapturedMessage() throws IOException {
        Map<Integer, byte[]> frames = Capture.frames("CDC");
        assertThat(frames).hasSize(CAPTURED.length);
        for (int[] row : CAPTURED) {
            byte[] bytes = frames.get(row[0]);
            ByteBuffer received = Capture.dirtyBuffer(50).put(3, bytes);
            assertThat(Cdc.isCdc(received, 3, bytes.length)).isTrue();
            Cdc in = new Cdc().wrap(received, 3);
            assertThat(new long[] {in.sequence(), in.token(), in.producer(), in.consumer(), in.flags()})
                    .containsExactly(row[1], row[2], row[3], row[4], row[5]);
            assertThat(in.credits()).isZero();
            assertThat(in.streamBase()).isZero();

            ByteBuffer sent = Capture.dirtyBuffer(Cdc.LENGTH);
            Cdc out = new Cdc().wrap(sent, 0).start(in.token(), in.sequence(), 0);
            out.producer(in.producer()).consumer(in.consumer()).flags(in.flags());
            assertThat(sent.array()).isEqualTo(bytes);
        }
    }

    @Test
    void laysOutWrapCountsAndExtensions() {
        ByteBuffer buffer = Capture.dirtyBuffer(Cdc.LENGTH);
        Cdc cdc = new Cdc().wrap(buffer, 0).start(-2, 0x1FFFE, 0xFFF0);
        cdc.producer(0x1_8001L << 32 | 9).consumer(0x3_FFFF_FFFFL);
        cdc.flags(Snapshot.WRITE_BLOCKED | Snapshot.ABORTED).streamBase(0x0102030405060708L);
        assertThat(buffer.array())
                .asHexString()
                .isEqualToIgnoringCase("fe2cfffe" + "fffffffe" + "0000800100000009" + "00000003ffffffff" + "8020"
                        + "fff0" + "0102030405060708" + "0000000000000000");
        assertThat(cdc.sequence()).isEqualTo(0xFFFE);
        assertThat(cdc.credits()).isEqualTo(0xFFF0);
        assertThat(cdc.streamBase()).isEqualTo(0x0102030405060708L);
        assertThat(cdc.producer()).isEqualTo(0x8001_0000_0009L);
        assertThat(cdc.consumer()).isEqualTo(0x0003_FFFF_FFFFL);
    }

    @Test
    void ignoresTheReservedBytesOfACursor() {
        assertThat(new Cdc().wrap(Capture.dirtyBuffer(Cdc.LENGTH), 0).producer())
                .isEqualTo(0xFFFF_FFFF_FFFFL);
    }

    @Test
    void isNeitherAShortMessageNorAnLlc() throws IOException {
        ByteBuffer cdc = ByteBuffer.wrap(Capture.frames("CDC").get(17));
        assertThat(Cdc.isCdc(cdc, 0, 43)).isFalse();
        assertThat(Cdc.isCdc(cdc.put(1, (byte) 45), 0, 44)).isFalse();
        assertThatThrownBy(() -> Llc.decode(cdc, 0, 44)).isInstanceOf(Refusal.class);
        for (byte[] llc : Capture.frames("LLC").values()) {
            assertThat(Cdc.isCdc(ByteBuffer.wrap(llc), 0, llc.length)).isFalse();
        }
    }
}
