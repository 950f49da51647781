package io.nettysmc.engine.wire;

import java.io.IOException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.nio.ByteBuffer;

/** Reads a message's big-endian fields in their order. Reading past its end throws. */
final class FieldReader {
    static final int GID_SIZE = 16;

    private final ByteBuffer bytes;

    FieldReader(ByteBuffer bytes) {
        this.bytes = bytes;
    }

    /** Passes over reserved bytes, or fields that are of no use here. */
    FieldReader skip(int size) throws MalformedMessageException {
        take(size);
        return this;
    }

    int readInt(int size) throws MalformedMessageException {
        return (int) readLong(size);
    }

    long readLong(int size) throws MalformedMessageException {
        return new BigInteger(1, take(size)).longValue();
    }

    InetAddress readGid() throws IOException {
        return InetAddress.getByAddress(take(GID_SIZE));
    }

    private byte[] take(int size) throws MalformedMessageException {
        MalformedMessageException.check(size <= bytes.remaining(), "a message is too short for its fields");
        byte[] field = new byte[size];
        bytes.get(field);
        return field;
    }
}
