package io.nettysmc.engine.wire;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Writes a message's big-endian fields in their order. What is skipped, or never reached, stays zero. */
final class FieldWriter {
    private final ByteBuffer bytes;

    FieldWriter(int length) {
        bytes = ByteBuffer.allocate(length);
    }

    FieldWriter skip(int size) {
        bytes.position(bytes.position() + size);
        return this;
    }

    /** Writes the low {@code size} bytes of {@code value}. */
    FieldWriter write(int size, long value) {
        for (int i = size - 1; i >= 0; i--) {
            bytes.put((byte) (value >>> (i * Byte.SIZE)));
        }
        return this;
    }

    /** An IPv4 address takes its mapped form. */
    FieldWriter writeGid(InetAddress gid) {
        if (gid instanceof Inet4Address) {
            skip(10).write(2, 0xFFFF);
        }
        bytes.put(gid.getAddress());
        return this;
    }

    /** Writes 32 bytes of ASCII, padded with blanks. */
    FieldWriter writeText(String text) {
        bytes.put(String.format("%-32s", text).getBytes(StandardCharsets.US_ASCII));
        return this;
    }

    byte[] toBytes() {
        return bytes.array();
    }
}
