package io.nettysmc.engine.connection;

import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;

/**
 * The layout of a record on the TCP stream, big-endian.
 *
 * <pre>
 *  0  type (1)   1  zero (3)   4  payload length (4)   8  stream offset (8)   16  payload
 * </pre>
 *
 * A CLC message travels bare, so that Wireshark decodes it: its first byte serves as the type, and it states its own
 * length in bytes 5 and 6.
 */
final class Records {
    static final int HEADER_SIZE = 16;
    static final int MAX_CLC_SIZE = 1024;
    /** Small, since a direction can neither return to its ring nor send a control record in the middle of one. */
    static final int MAX_PAYLOAD = 256 * 1024;

    /** New bytes. Their writes have not succeeded yet, so a FIN may cut the record short. */
    static final byte DATA = 1;
    /** Bytes whose writes have succeeded, sent again. */
    static final byte REPLAY = 2;
    /** The stream ends at this offset. It tells a FIN that was meant from one left by a dying process. */
    static final byte END = 3;
    /** The sender has lost the link beneath the rings. */
    static final byte LINK_LOST = 4;

    static final byte CLC = (byte) 0xE2;

    private Records() {}

    static ByteBuf writeHeader(ByteBuf target, byte type, int length, long offset) {
        return target.writeInt(type << 24).writeInt(length).writeLong(offset);
    }

    static byte type(ByteBuffer header) {
        return header.get(0);
    }

    static int length(ByteBuffer header) {
        return header.getInt(4);
    }

    static long offset(ByteBuffer header) {
        return header.getLong(8);
    }

    static int clcLength(ByteBuffer header) {
        return Short.toUnsignedInt(header.getShort(5));
    }
}
