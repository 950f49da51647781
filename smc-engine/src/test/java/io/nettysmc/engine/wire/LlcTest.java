package io.nettysmc.engine.wire;

import static io.nettysmc.engine.wire.Capture.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class LlcTest {
    private static final LinkEnd SECOND_LINK = new LinkEnd(Capture.SERVER_GID, Capture.SERVER.mac(), 0x12, 0x885996, 5);
    private static final Llc.AddLink ADD_LINK = Llc.AddLink.request(SECOND_LINK, 2);

    private static Map<Integer, Llc> captured() {
        Map<Integer, Llc> messages = new TreeMap<>();
        messages.put(9, confirmLink(false, Capture.SERVER));
        messages.put(11, confirmLink(true, Capture.CLIENT));
        messages.put(13, ADD_LINK);
        messages.put(15, ADD_LINK.reject());
        List.of(41, 82).forEach(frame -> messages.put(frame, Llc.DeleteRkey.request(0x355)));
        List.of(44, 87).forEach(frame -> messages.put(frame, Llc.DeleteRkey.request(0x335)));
        List.of(43, 47, 86, 91).forEach(frame -> messages.put(frame, Llc.DeleteRkey.reply(true)));
        messages.put(56, Llc.ConfirmRkey.request(0x355, Capture.SERVER_RMB));
        messages.put(58, Llc.ConfirmRkey.request(0x355, Capture.SERVER_RMB).reply(true));
        messages.put(62, Llc.ConfirmRkey.request(0x335, Capture.CLIENT_RMB));
        messages.put(64, Llc.ConfirmRkey.request(0x335, Capture.CLIENT_RMB).reply(true));
        return messages;
    }

    private static Llc confirmLink(boolean reply, LinkEnd end) {
        return new Llc.ConfirmLink(reply, end.gid(), end.mac(), end.qpNumber(), 1);
    }

    private static Llc decode(byte[] bytes) throws IOException {
        return Llc.decode(Capture.dirtyBuffer(bytes.length + 9).put(5, bytes), 5, bytes.length);
    }

    /** Linux's frame, with this transport's link ID and release 0's lack of a limit, or with no keys listed. */
    private static byte[] asSentHere(byte[] frame, Llc message) {
        if (message instanceof Llc.ConfirmLink) {
            return with(with(frame, 32, (byte) 0, (byte) 0x11), 35, (byte) 0);
        }
        return message.equals(ADD_LINK) ? with(with(Arrays.copyOf(frame, 72), 1, (byte) 72), 70, (byte) 0) : frame;
    }

    private static void assertLayout(Llc message, String hexWithoutPadding) throws IOException {
        byte[] bytes = Arrays.copyOf(HexFormat.of().parseHex(hexWithoutPadding.replace(" ", "")), 44);
        assertThat(message.encode()).isEqualTo(bytes);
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
            assertThat(message.encode()).isEqualTo(asSentHere(frame.getValue(), message));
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
        assertLayout(Llc.DeleteRkey.reply(false), "292c00a0 01 01");
        assertLayout(Llc.ConfirmRkey.request(1, 2).reply(false), "262c00a0 00 00000001 0000000000000002");
        assertLayout(
                Llc.ConfirmLink.request(Capture.SERVER, 1).reply(Capture.CLIENT),
                "212c0083 525400000002 00000000000000000000ffff0a630002 000011 01 00000011 02");
    }

    @Test
    void refusesEveryTruncation() throws IOException {
        for (byte[] whole : Capture.frames("LLC").values()) {
            for (int length = 0; length < whole.length; length++) {
                byte[] cut = Arrays.copyOf(whole, length);
                assertThatThrownBy(() -> decode(cut)).isInstanceOf(Refusal.class);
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
                } catch (Refusal e) {
                    refused++;
                    continue;
                }
                assertThat(decode(message.encode())).isEqualTo(message);
            }
        }
        assertThat(refused).as("unknown types, at least").isGreaterThan(16 * 250);
    }
}
