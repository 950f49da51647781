package io.nettysmc.engine.stream;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nettysmc.engine.Fuzzer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Any stream of records, cut into any pieces, reads as it does to a plain parser that has it whole. */
@EnabledIfSystemProperty(named = "smc.full", matches = "true", disabledReason = "It is long: use -Dsmc.full=true")
public class RecordsFuzzTest {
    /** The size of the pieces, then data, a replay that overlaps it, a lost link, a CLC message and the end. */
    private static final String EXAMPLE = "05"
            + "01000000 00000003 0000000000000000 616263"
            + "02000000 00000004 0000000000000001 62636465"
            + "04000000 00000000 0000000000000005"
            + "e2d4c3d9 01001200 0000000000000000 0000"
            + "03000000 00000000 0000000000000005";

    /** The size of the pieces, then data, the two records of a return to plain TCP, and plain bytes. */
    private static final String RETURN = "05"
            + "01000000 00000003 0000000000000000 616263"
            + "06000000 00000000 0000000000000003"
            + "08000000 00000000 0000000000000003"
            + "646566";

    @Test
    void fuzz() throws Exception {
        List<byte[]> examples = Stream.of(EXAMPLE, RETURN)
                .map(example -> HexFormat.of().parseHex(example.replace(" ", "")))
                .toList();
        Fuzzer.run(RecordsFuzzTest.class, 10_000, 400, examples);
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        if (input.length == 0) {
            return;
        }
        int piece = Byte.toUnsignedInt(input[0]) + 1;
        ScriptedSocket socket = new ScriptedSocket();
        try (RecordReader reader = new RecordReader(socket)) {
            for (int at = 1; at < input.length; at += piece) {
                socket.feed(Arrays.copyOfRange(input, at, Math.min(at + piece, input.length)));
                reader.loop.work().runJobs();
            }
            socket.feedEnd();
            for (int turns = 0; reader.loop.work().runJobs() > 0; turns++) {
                assertTrue(turns < input.length + 10, "a busy loop");
            }
            Parser expected = new Parser();
            Outcome outcome = expected.parse(ByteBuffer.wrap(input).position(1));
            assertTrue(reader.ended);
            assertArrayEquals(expected.stream.toByteArray(), reader.received.toByteArray());
            assertEquals(expected.clcMessages, reader.clcMessages);
            // A stream that stops between STOP and PLAIN is reset too, unless its reader has found the end first.
            if (expected.stop < 0 || outcome == Outcome.VIOLATION) {
                assertEquals(outcome == Outcome.CLEAN_END, reader.error == null);
                assertEquals(outcome == Outcome.VIOLATION, socket.isReset());
            }
        }
    }

    private enum Outcome {
        CLEAN_END,
        BYTES_MISSING,
        VIOLATION
    }

    private static final class Parser {
        final ByteArrayOutputStream stream = new ByteArrayOutputStream();
        int clcMessages;
        long end = -1;
        long stop = -1;

        Outcome parse(ByteBuffer in) {
            while (in.remaining() >= 16) {
                int type = in.getInt() >>> 24;
                int length = in.getInt();
                long offset = in.getLong();
                Outcome outcome = switch (type) {
                    case 1, 2 -> payload(in, length, offset, type == 2);
                    case 3, 4 -> {
                        end = type == 3 && end < 0 ? Math.max(0, offset) : end;
                        yield null;
                    }
                    case 6 -> stop(length, offset);
                    case 7 -> unread(in, length);
                    case 8 -> plain(in, length);
                    case 0xE2 -> clc(in, length >> 8 & 0xFFFF);
                    default -> Outcome.VIOLATION;
                };
                if (outcome != null) {
                    return outcome;
                }
            }
            return end > stream.size() ? Outcome.BYTES_MISSING : Outcome.CLEAN_END;
        }

        private Outcome payload(ByteBuffer in, int length, long offset, boolean accepted) {
            if (length < 1
                    || length > 256 * 1024
                    || offset < 0
                    || offset >= 1L << 62
                    || (end >= 0 && offset + length > end)) {
                return Outcome.VIOLATION;
            }
            if (offset > stream.size()) {
                return Outcome.BYTES_MISSING;
            }
            for (long at = offset; at < offset + length; at++) {
                if (!in.hasRemaining()) {
                    return accepted ? Outcome.BYTES_MISSING : null;
                }
                byte value = in.get();
                if (at == stream.size()) {
                    stream.write(value);
                }
            }
            return null;
        }

        private Outcome stop(int length, long offset) {
            if (length != 0 || end >= 0 || stop >= 0 || offset < 0 || offset >= 1L << 62) {
                return Outcome.VIOLATION;
            }
            stop = offset;
            return null;
        }

        /** The reader has written nothing that could be returned. */
        private Outcome unread(ByteBuffer in, int length) {
            if (length < 1 || length > 16 * 1024 - 16 || end >= 0 || in.remaining() >= length) {
                return Outcome.VIOLATION;
            }
            in.position(in.limit());
            return null;
        }

        private Outcome plain(ByteBuffer in, int length) {
            if (length != 0 || end >= 0 || stop < 0) {
                return Outcome.VIOLATION;
            }
            long at = stop;
            stop = -1;
            if (at > stream.size()) {
                return Outcome.BYTES_MISSING;
            }
            for (; in.hasRemaining(); at++) {
                byte value = in.get();
                if (at == stream.size()) {
                    stream.write(value);
                }
            }
            return Outcome.CLEAN_END;
        }

        private Outcome clc(ByteBuffer in, int length) {
            if (length <= 16 || length > 1024) {
                return Outcome.VIOLATION;
            }
            clcMessages += in.remaining() >= length - 16 ? 1 : 0;
            in.position(Math.min(in.limit(), in.position() + length - 16));
            return null;
        }
    }
}
