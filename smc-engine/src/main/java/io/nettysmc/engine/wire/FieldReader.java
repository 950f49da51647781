package io.nettysmc.engine.wire;

import io.nettysmc.engine.status.Refusal;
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

    static void check(boolean sound, String otherwise) throws Refusal {
        if (!sound) {
            throw Refusal.violation(otherwise);
        }
    }

    /** Passes over reserved bytes, or fields that are of no use here. */
    FieldReader skip(int size) throws Refusal {
        take(size);
        return this;
    }

    int readInt(int size) throws Refusal {
        return (int) readLong(size);
    }

    long readLong(int size) throws Refusal {
        return new BigInteger(1, take(size)).longValue();
    }

    InetAddress readGid() throws IOException {
        return InetAddress.getByAddress(take(GID_SIZE));
    }

    private byte[] take(int size) throws Refusal {
        check(size <= bytes.remaining(), "a message is too short for its fields");
        byte[] field = new byte[size];
        bytes.get(field);
        return field;
    }
}
