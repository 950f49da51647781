package io.nettysmc.engine.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ClcTest {
    private static final long SERVER_ID = 0x362e525400000001L;
    private static final long CLIENT_ID = 0xe7c8525400000002L;
    private static final Release RELEASE_1 = new Release(1, 255, 2, 1);
    private static final FirstContact FIRST = new FirstContact(true, 2, RELEASE_1, "(none)");
    private static final Clc PROPOSAL = new Clc.Proposal(0, Capture.CLIENT_GID, 0, List.of("LAB"), RELEASE_1, 0);
    private static final Map<Integer, Clc> CAPTURED = Map.of(
            4,
            PROPOSAL,
            6,
            new Clc.Accept(SERVER_ID, Capture.SERVER, serverRing(1), "LAB", FIRST, 0),
            8,
            new Clc.Confirm(CLIENT_ID, Capture.CLIENT, clientRing(1), "LAB", FIRST, List.of(Capture.CLIENT_GID), 0),
            54,
            PROPOSAL,
            60,
            Clc.Accept.of(SERVER_ID, Capture.SERVER, serverRing(2), "LAB", false, 0),
            66,
            new Clc.Confirm(CLIENT_ID, Capture.CLIENT, clientRing(2), "LAB", null, List.of(), 0));

    private static RingElement serverRing(int token) {
        return RingElement.of(0x355, Capture.SERVER_RMB, 65536, token);
    }

    private static RingElement clientRing(int token) {
        return RingElement.of(0x335, Capture.CLIENT_RMB, 65536, token);
    }

    private static Clc decode(byte[] bytes) throws MalformedMessageException {
        return Clc.decode(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN));
    }

    private static byte[] encode(Clc message) {
        ByteBuffer buffer = Capture.dirtyBuffer(3 + message.length()).position(3);
        message.encode(buffer);
        assertThat(buffer.hasRemaining()).isFalse();
        return Arrays.copyOfRange(buffer.array(), 3, buffer.position());
    }

    @Test
    void readsAndWritesEveryCapturedMessage() throws IOException {
        Map<Integer, byte[]> frames = Capture.frames("CLC");
        assertThat(frames.keySet()).isEqualTo(CAPTURED.keySet());
        for (var frame : frames.entrySet()) {
            Clc message = decode(frame.getValue());
            assertThat(message).isEqualTo(CAPTURED.get(frame.getKey()));
            assertThat(encode(message)).isEqualTo(frame.getValue());
            assertThat(Clc.lengthOf(ByteBuffer.wrap(frame.getValue(), 0, 8))).isEqualTo(frame.getValue().length);
        }
    }

    @Test
    void carriesExtensionsInBytesThatLinuxReserves() throws IOException {
        LinkEnd link = new LinkEnd(Capture.IPV6_GID, 0xFFEEDDCCBBAAL, 0xFFFFFE, 0xFFFFFD, 3);
        Clc.Accept accept = Clc.Accept.of(-1, link, serverRing(-2), "A.B-C", true, 0x81);
        Map<Clc, Integer> offsets = Map.of(
                Clc.Proposal.of(-1, link.gid(), link.mac(), "A.B-C", 0x81),
                82,
                accept,
                51,
                Clc.Confirm.of(accept, -3, link, clientRing(7), 0x81),
                51);
        for (var entry : offsets.entrySet()) {
            byte[] bytes = encode(entry.getKey());
            assertThat(bytes[entry.getValue()]).isEqualTo((byte) 0x81);
            assertThat(decode(bytes)).isEqualTo(entry.getKey());
        }
    }

    @Test
    void readsBothFormsOfDeclineAndWritesTheLongOne() throws IOException {
        Clc.Decline decline = Clc.Decline.of(7, DeclineReason.OUT_OF_SYNC);
        String body = "0000000000000007" + "04000000";
        assertThat(encode(decline))
                .asHexString()
                .isEqualToIgnoringCase("e2d4c3d904002c28" + body + "20000000" + "00".repeat(16) + "e2d4c3d9");
        assertThat(decode(encode(decline))).isEqualTo(decline);
        assertThat(decode(HexFormat.of().parseHex("e2d4c3d904001c18" + body + "00000000e2d4c3d9")))
                .isEqualTo(decline);
        assertThat(decline.describe()).isEqualTo("out of sync (0x04000000)");
        assertThat(new Clc.Decline(0, 5, false).describe()).isEqualTo("unknown reason (0x00000005)");
    }

    @Test
    void findsTheVersion2PartBehindAPrefixArea() throws IOException {
        byte[] plain = encode(PROPOSAL);
        ByteBuffer both = ByteBuffer.allocate(164).put(0, plain, 0, 80).put(88, plain, 80, 76);
        both.putShort(5, (short) 164)
                .put(7, (byte) 0x20)
                .putShort(38, (short) 40)
                .putShort(50, (short) 36);
        assertThat(Clc.decode(both)).isEqualTo(PROPOSAL);
    }

    @Test
    void leavesTheBytesBehindAMessage() throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(200).put(2, encode(PROPOSAL)).position(2);
        assertThat(Clc.decode(buffer)).isEqualTo(PROPOSAL);
        assertThat(buffer.position()).isEqualTo(158);
    }

    @Test
    void refusesEveryTruncationEvenWithAMatchingLengthAndTrailer() throws IOException {
        for (byte[] whole : Capture.frames("CLC").values()) {
            for (int length = 0; length < whole.length; length++) {
                byte[] cut = Arrays.copyOf(whole, length);
                assertThatThrownBy(() -> decode(cut)).isInstanceOf(MalformedMessageException.class);
                if (length >= 12) {
                    ByteBuffer.wrap(cut).putShort(5, (short) length).put(length - 4, whole, 0, 4);
                    assertThatThrownBy(() -> decode(cut)).isInstanceOf(MalformedMessageException.class);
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
                } catch (MalformedMessageException e) {
                    refused++;
                    continue;
                }
                assertThat(decode(encode(message))).isEqualTo(message);
            }
        }
        assertThat(refused).as("eyecatchers and lengths, at least").isGreaterThan(6 * 10 * 255);
    }

    @Test
    void locatesARingInItsRegion() {
        RingElement third = new RingElement(1, 1L << 40, 3, 15, 1);
        assertThat(third.size()).isEqualTo(512 << 20);
        assertThat(third.address()).isEqualTo((1L << 40) + (1L << 30));
    }

    @Test
    void refusesValuesThatDoNotFitTheWire() {
        assertThatIllegalArgumentException().isThrownBy(() -> RingElement.of(1, 0, 48 * 1024, 1));
        assertThatIllegalArgumentException().isThrownBy(() -> RingElement.of(1, 0, 8 * 1024, 1));
        assertThatIllegalArgumentException().isThrownBy(() -> serverRing(0));
        assertThatIllegalArgumentException().isThrownBy(() -> new LinkEnd(Capture.SERVER_GID, 0, 1 << 24, 0, 5));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Clc.Proposal.of(1, Capture.CLIENT_GID, 0, "E".repeat(33), 0));
    }
}
