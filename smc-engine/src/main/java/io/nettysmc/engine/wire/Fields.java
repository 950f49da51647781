package io.nettysmc.engine.wire;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/** The bytes of one message, read and written as big-endian fields at offsets from its start. */
final class Fields {
    static final int GID_LENGTH = 16;
    static final int TEXT_LENGTH = 32;

    private final ByteBuffer bytes;

    Fields(ByteBuffer buffer, int offset, int length) {
        bytes = buffer.slice(offset, length).order(ByteOrder.BIG_ENDIAN);
    }

    /** Zeroes the message first, so that reserved bytes leak nothing of the buffer's past. */
    static Fields zeroed(ByteBuffer buffer, int offset, int length) {
        Fields fields = new Fields(buffer, offset, length);
        fields.bytes.put(0, new byte[length]);
        return fields;
    }

    /** Refuses a value that would be cut short on the wire. */
    static void checkBits(String name, long value, int bits) {
        if (value >>> bits != 0) {
            throw new IllegalArgumentException(name + " " + value + " does not fit in " + bits + " bits");
        }
    }

    static void checkText(String name, String text) {
        if (text.length() > TEXT_LENGTH || !text.chars().allMatch(Fields::isPrintable)) {
            throw new IllegalArgumentException(name + " must be at most 32 printable ASCII characters: " + text);
        }
    }

    private static boolean isPrintable(int character) {
        return character >= ' ' && character <= '~';
    }

    int length() {
        return bytes.capacity();
    }

    /** Decoders call this before they read, so that a short message never raises a runtime exception. */
    void require(String what, int length) throws MalformedMessageException {
        if (length() < length) {
            throw new MalformedMessageException(what + " needs " + length + " bytes, but has " + length());
        }
    }

    boolean flag(int offset, int mask) {
        return (u8(offset) & mask) != 0;
    }

    int u8(int offset) {
        return bytes.get(offset) & 0xFF;
    }

    int u16(int offset) {
        return bytes.getChar(offset);
    }

    int u16LittleEndian(int offset) {
        return Character.reverseBytes(bytes.getChar(offset));
    }

    int u24(int offset) {
        return u8(offset) << 16 | u16(offset + 1);
    }

    int i32(int offset) {
        return bytes.getInt(offset);
    }

    long i64(int offset) {
        return bytes.getLong(offset);
    }

    long mac(int offset) {
        return (long) u24(offset) << 24 | u24(offset + 3);
    }

    InetAddress gid(int offset) {
        byte[] gid = new byte[GID_LENGTH];
        bytes.get(offset, gid);
        try {
            return InetAddress.getByAddress(gid);
        } catch (UnknownHostException e) {
            throw new AssertionError("any 16 bytes are an address", e);
        }
    }

    /** Blank-padded ASCII. Other bytes become question marks, since the text may reach a log. */
    String text(int offset) {
        StringBuilder text = new StringBuilder(TEXT_LENGTH);
        for (int i = 0; i < TEXT_LENGTH; i++) {
            int character = u8(offset + i);
            text.append(isPrintable(character) ? (char) character : '?');
        }
        return text.toString().stripTrailing();
    }

    /** Adds to the flags that the byte already has. */
    void putFlag(int offset, int mask, boolean set) {
        if (set) {
            put8(offset, u8(offset) | mask);
        }
    }

    void put8(int offset, int value) {
        bytes.put(offset, (byte) value);
    }

    void put16(int offset, int value) {
        bytes.putShort(offset, (short) value);
    }

    void put16LittleEndian(int offset, int value) {
        bytes.putShort(offset, Short.reverseBytes((short) value));
    }

    void put24(int offset, int value) {
        put8(offset, value >>> 16);
        put16(offset + 1, value);
    }

    void put32(int offset, int value) {
        bytes.putInt(offset, value);
    }

    void put64(int offset, long value) {
        bytes.putLong(offset, value);
    }

    void putMac(int offset, long mac) {
        put16(offset, (int) (mac >>> 32));
        put32(offset + 2, (int) mac);
    }

    /** An IPv4 address takes its mapped form. */
    void putGid(int offset, InetAddress gid) {
        byte[] address = gid.getAddress();
        if (gid instanceof Inet4Address) {
            put16(offset + 10, 0xFFFF);
        }
        bytes.put(offset + GID_LENGTH - address.length, address);
    }

    void putText(int offset, String text) {
        String padded = text + " ".repeat(TEXT_LENGTH - text.length());
        bytes.put(offset, padded.getBytes(StandardCharsets.US_ASCII));
    }
}
