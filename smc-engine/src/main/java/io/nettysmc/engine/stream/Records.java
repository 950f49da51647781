package io.nettysmc.engine.stream;

import io.nettysmc.engine.status.Refusal;
import java.nio.ByteBuffer;

/**
 * The layout of a record on the TCP stream, big-endian.
 *
 * <pre>
 *  0  type (1)   1  zero (3)   4  payload length (4)   8  stream offset (8)   16  payload
 * </pre>
 *
 * Any type that is not defined here begins a message of the connection's {@link ControlProtocol}.
 */
public final class Records {
    public static final int HEADER_SIZE = 16;

    /** Small, since a direction can neither return to its ring nor send a control record in the middle of one. */
    static final int MAX_PAYLOAD = 256 * 1024;

    /** New bytes. Their writes have not succeeded yet, so a FIN may cut the record short. */
    static final byte DATA = 1;

    /** Bytes whose writes have succeeded, sent again. */
    static final byte REPLAY = 2;

    /** The stream ends at this offset. It tells a FIN that was meant from one left by a dying process. */
    static final byte END = 3;

    /** The writer has left the rings, and sends no more bytes in records. They end at this offset. */
    static final byte STOP = 6;

    /** Bytes of the reader's own stream, which the writer's application has not read. */
    static final byte UNREAD = 7;

    /** The last record: plain bytes follow, for good. See {@link ReturnToPlain} for this type and the two before. */
    static final byte PLAIN = 8;

    /** With its header, such a record fits the scratch buffer, through which control messages pass. */
    static final int MAX_UNREAD_PAYLOAD = StreamContext.SCRATCH_SIZE - HEADER_SIZE;

    private Records() {}

    static boolean isOfReturnToPlain(byte type) {
        return type == STOP || type == UNREAD || type == PLAIN;
    }

    /** Whether a stream could have this offset, so that sums with it cannot overflow. */
    static boolean isOffset(long offset) {
        return offset >= 0 && offset <= Long.MAX_VALUE / 2;
    }

    /** A record with no payload. */
    public static byte[] bare(byte type, long offset) {
        ByteBuffer header = ByteBuffer.allocate(HEADER_SIZE);
        writeHeader(header, type, 0, offset);
        return header.array();
    }

    static void writeHeader(ByteBuffer target, byte type, int length, long offset) {
        target.putInt(0, type << 24).putInt(4, length).putLong(8, offset);
    }

    public static byte type(ByteBuffer header) {
        return header.get(0);
    }

    static int length(ByteBuffer header) {
        return header.getInt(4);
    }

    static long offset(ByteBuffer header) {
        return header.getLong(8);
    }

    public static Refusal unknownType() {
        return Refusal.violation("a record has an unknown type");
    }
}
