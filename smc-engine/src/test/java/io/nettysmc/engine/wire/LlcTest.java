package io.nettysmc.engine.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class LlcTest {
    private static final LinkEnd SECOND_LINK = new LinkEnd(Capture.SERVER_GID, Capture.SERVER.mac(), 0x12, 0x885996, 5);
    private static final Llc.AddLink ADD_LINK =
            Llc.AddLink.request(SECOND_LINK, 2, List.of(new Llc.AddLink.NewKey(0x355, 0x5fb, Capture.SERVER_RMB)));

    private static Map<Integer, Llc> captured() {
        Map<Integer, Llc> messages = new TreeMap<>();
        messages.put(9, confirmLink(false, Capture.SERVER));
        messages.put(11, confirmLink(true, Capture.CLIENT));
        messages.put(13, ADD_LINK);
        messages.put(15, ADD_LINK.reject());
        List.of(41, 82).forEach(frame -> messages.put(frame, Llc.DeleteRkey.request(0x355)));
        List.of(44, 87).forEach(frame -> messages.put(frame, Llc.DeleteRkey.request(0x335)));
        List.of(43, 47, 86, 91)
                .forEach(frame ->
                        messages.put(frame, Llc.DeleteRkey.request(0x355).reply(0)));
        messages.put(56, Llc.ConfirmRkey.request(0x355, Capture.SERVER_RMB));
        messages.put(58, Llc.ConfirmRkey.request(0x355, Capture.SERVER_RMB).reply(true));
        messages.put(62, Llc.ConfirmRkey.request(0x335, Capture.CLIENT_RMB));
        messages.put(64, Llc.ConfirmRkey.request(0x335, Capture.CLIENT_RMB).reply(true));
        return messages;
    }

    private static Llc confirmLink(boolean reply, LinkEnd end) {
        return new Llc.ConfirmLink(reply, true, end.gid(), end.mac(), end.qpNumber(), 1, 0x101, 2, 255);
    }

    private static Llc decode(byte[] bytes) throws MalformedMessageException {
        return Llc.decode(Capture.dirtyBuffer(bytes.length + 9).put(5, bytes), 5, bytes.length);
    }

    private static byte[] encode(Llc message) {
        ByteBuffer buffer = Capture.dirtyBuffer(3 + message.length());
        return Arrays.copyOfRange(buffer.array(), 3, 3 + message.encode(buffer, 3));
    }

    private static void assertLayout(Llc message, String hexWithoutPadding) throws MalformedMessageException {
        byte[] bytes = Arrays.copyOf(HexFormat.of().parseHex(hexWithoutPadding.replace(" ", "")), 44);
        assertThat(encode(message)).isEqualTo(bytes);
        assertThat(decode(bytes)).isEqualTo(message);
    }

    @Test
    void readsAndWritesEveryCapturedMessage() throws IOException {
        Map<Integer, byte[]> frames = Capture.frames("LLC");
        Map<Integer, Llc> expected = captured();
        assertThat(frames.keySet()).isEqualTo(expected.keySet());
        for (var frame : frames.entrySet()) {
            Llc message = decode(frame.getValue());
            assertThat(message).isEqualTo(expected.get(frame.getKey()));
            assertThat(encode(message)).isEqualTo(frame.getValue());
        }
    }

    @Test
    void laysOutTheMessagesThatTheCaptureLacks() throws IOException {
        assertLayout(Llc.DeleteLink.all(true, Llc.DeleteLink.PROGRAM_OR_IDLE), "242c0060 00 00030000");
        assertLayout(
                Llc.DeleteLink.one(2, false, Llc.DeleteLink.PATH_LOST).reply(Llc.DeleteLink.NO_SUCH_LINK),
                "242c0080 02 00100000");
        assertLayout(
                Llc.DeleteLink.one(1, false, Llc.DeleteLink.PATH_LOST).counting(0x0102),
                "242c0000 01 00010000 000000 0000000000000102");
        assertLayout(new Llc.TestLink(false, 1, 2).reply(), "272c0080 0000000000000001 0000000000000002");
        assertLayout(Llc.DeleteRkey.request(9).reply(1), "292c00a0 01 01");
        assertLayout(
                new Llc.ConfirmRkey(false, false, false, 1, 2, List.of(new Llc.ConfirmRkey.LinkKey(3, 4, 5)))
                        .reply(false),
                "262c00a0 01 00000001 0000000000000002 03 00000004 0000000000000005");
        assertLayout(
                Llc.ConfirmLink.request(Capture.SERVER, 1, 5).reply(Capture.CLIENT, 6),
                "212c0083 525400000002 00000000000000000000ffff0a630002 000011 01 00000006 02");
    }

    @Test
    void growsWithItsKeys() throws IOException {
        Llc delete = new Llc.DeleteRkey(false, Collections.nCopies(255, -7), 0);
        Llc add = ADD_LINK.accept(Capture.CLIENT, Collections.nCopies(255, new Llc.AddLink.NewKey(1, 2, 3)));
        assertThat(encode(delete)).hasSize(1028);
        assertThat(encode(add)).hasSize(4152);
        assertThat(decode(encode(delete))).isEqualTo(delete);
        assertThat(decode(encode(add))).isEqualTo(add);
    }

    @Test
    void refusesEveryTruncation() throws IOException {
        for (byte[] whole : Capture.frames("LLC").values()) {
            for (int length = 0; length < whole.length; length++) {
                byte[] cut = Arrays.copyOf(whole, length);
                assertThatThrownBy(() -> decode(cut)).isInstanceOf(MalformedMessageException.class);
            }
        }
    }

    @Test
    void refusesAMutationOrReadsAMessageThatCanBeWrittenAgain() throws IOException {
        int refused = 0;
        for (byte[] whole : Capture.frames("LLC").values()) {
            for (byte[] mutation : Capture.mutations(whole)) {
                Llc message;
                try {
                    message = decode(mutation);
                } catch (MalformedMessageException e) {
                    refused++;
                    continue;
                }
                assertThat(decode(encode(message))).isEqualTo(message);
            }
        }
        assertThat(refused).as("unknown types, at least").isGreaterThan(16 * 250);
    }
}
