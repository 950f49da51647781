package io.nettysmc.engine.wire;

import static io.nettysmc.engine.wire.Capture.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ClcTest {
    private static final long SERVER_ID = 0x362e525400000001L;
    private static final long CLIENT_ID = 0xe7c8525400000002L;
    private static final Clc PROPOSAL = new Clc.Proposal(0, Capture.CLIENT_GID, 0, 0);
    private static final Map<Integer, Clc> CAPTURED = Map.of(
            4, PROPOSAL,
            6, new Clc.Accept(SERVER_ID, Capture.SERVER, serverRing(1), true, 0),
            8, new Clc.Confirm(CLIENT_ID, Capture.CLIENT, clientRing(1), true, 0),
            54, PROPOSAL,
            60, new Clc.Accept(SERVER_ID, Capture.SERVER, serverRing(2), false, 0),
            66, new Clc.Confirm(CLIENT_ID, Capture.CLIENT, clientRing(2), false, 0));

    private static RingElement serverRing(int token) {
        return new RingElement(0x355, Capture.SERVER_RMB, 65536, token);
    }

    private static RingElement clientRing(int token) {
        return new RingElement(0x335, Capture.CLIENT_RMB, 65536, token);
    }

    private static Clc decode(byte[] bytes) throws IOException {
        return Clc.decode(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN));
    }

    /** Linux's frame, with this transport's EID, release 0 and its lack of limits, and no host name. */
    private static byte[] asSentHere(byte[] frame, Clc message) {
        byte[] eid = "NETTY-SMC".getBytes(StandardCharsets.US_ASCII);
        if (!(message instanceof Clc.Terms terms)) {
            return with(with(with(frame, 120, eid), 83, (byte) 0), 104, new byte[4]);
        }
        byte[] own = with(frame, 64, eid);
        byte[] noName = "      ".getBytes(StandardCharsets.US_ASCII);
        return terms.isFirstContact() ? with(with(with(own, 105, (byte) 0x20), 108, noName), 140, new byte[4]) : own;
    }

    @Test
    void readsAndWritesEveryCapturedMessage() throws IOException {
        Map<Integer, byte[]> frames = Capture.frames("CLC");
        assertThat(frames.keySet()).isEqualTo(CAPTURED.keySet());
        for (var frame : frames.entrySet()) {
            Clc message = decode(frame.getValue());
            assertThat(message).isEqualTo(CAPTURED.get(frame.getKey()));
            assertThat(message.encode()).isEqualTo(asSentHere(frame.getValue(), message));
        }
    }

    @Test
    void carriesExtensionsInBytesThatLinuxReserves() throws IOException {
        LinkEnd link = new LinkEnd(Capture.IPV6_GID, 0xFFEEDDCCBBAAL, 0xFFFFFE, 0xFFFFFD, 3);
        Map<Clc, Integer> offsets = Map.of(
                new Clc.Proposal(-1, link.gid(), link.mac(), 0x81), 82,
                new Clc.Accept(-1, link, serverRing(-2), true, 0x81), 51,
                new Clc.Confirm(-3, link, clientRing(7), true, 0x81), 51);
        for (var entry : offsets.entrySet()) {
            byte[] bytes = entry.getKey().encode();
            assertThat(bytes[entry.getValue()]).isEqualTo((byte) 0x81);
            assertThat(decode(bytes)).isEqualTo(entry.getKey());
        }
    }

    @Test
    void readsBothFormsOfDeclineAndWritesTheLongOne() throws IOException {
        Clc.Decline decline = new Clc.Decline(DeclineReason.OUT_OF_SYNC);
        String body = "0000000000000000" + "04000000";
        assertThat(decline.encode())
                .asHexString()
                .isEqualToIgnoringCase("e2d4c3d904002c28" + body + "20000000" + "00".repeat(16) + "e2d4c3d9");
        assertThat(decode(decline.encode())).isEqualTo(decline);
        assertThat(decode(HexFormat.of().parseHex("e2d4c3d904001c18" + body + "00000000e2d4c3d9")))
                .isEqualTo(decline);
        assertThat(decline.reason().describe()).isEqualTo("out of sync");
        assertThat(decode(with(decline.encode(), 19, (byte) 5)))
                .isEqualTo(new Clc.Decline(DeclineReason.UNKNOWN_REASON));
    }

    @Test
    void findsTheVersion2PartBehindAPrefixArea() throws IOException {
        byte[] plain = PROPOSAL.encode();
        ByteBuffer both = ByteBuffer.allocate(164).put(0, plain, 0, 80).put(88, plain, 80, 76);
        both.putShort(5, (short) 164)
                .put(7, (byte) 0x20)
                .putShort(38, (short) 40)
                .putShort(50, (short) 36);
        assertThat(Clc.decode(both)).isEqualTo(PROPOSAL);
    }

    @Test
    void refusesEveryTruncationEvenWithAMatchingLengthAndTrailer() throws IOException {
        for (byte[] whole : Capture.frames("CLC").values()) {
            for (int length = 0; length < whole.length; length++) {
                byte[] cut = Arrays.copyOf(whole, length);
                assertThatThrownBy(() -> decode(cut)).isInstanceOf(Refusal.class);
                if (length >= 12) {
                    ByteBuffer.wrap(cut).putShort(5, (short) length).put(length - 4, whole, 0, 4);
                    assertThatThrownBy(() -> decode(cut)).isInstanceOf(Refusal.class);
                }
            }
        }
    }

    @Test
    void refusesAMutationOrReadsAMessageThatCanBeWrittenAgain() throws IOException {
        int refused = 0;
        for (byte[] whole : Capture.frames("CLC").values()) {
            for (byte[] mutation : Capture.mutations(whole)) {
                Clc message;
                try {
                    message = decode(mutation);
                } catch (Refusal e) {
                    refused++;
                    continue;
                }
                assertThat(decode(message.encode())).isEqualTo(message);
            }
        }
        assertThat(refused).as("eyecatchers and lengths, at least").isGreaterThan(6 * 10 * 255);
    }

    @Test
    void readsEveryRingSizeAndRefusesARingThatCannotBeUsed() throws IOException {
        for (int size = 16 << 10; size <= 512 << 20; size *= 2) {
            Clc accept = new Clc.Accept(1, Capture.SERVER, new RingElement(1, 1L << 40, size, 1), false, 0);
            assertThat(decode(accept.encode())).isEqualTo(accept);
        }
        byte[] sound = CAPTURED.get(60).encode();
        for (byte[] bad : List.of(with(sound, 45, (byte) 0), with(sound, 45, (byte) 2), with(sound, 46, new byte[4]))) {
            assertThatThrownBy(() -> decode(bad)).isInstanceOf(Refusal.class);
        }
    }
}
