package io.nettysmc.testsuite.differential;

import io.netty.buffer.ByteBuf;
import java.util.Arrays;
import java.util.Random;

/** The byte that belongs at each offset of a stream. Its period is prime, so no slip by a ring's size goes unseen. */
final class Payload {
    private static final byte[] PERIOD = new byte[65_521];

    static {
        new Random(1).nextBytes(PERIOD);
    }

    private Payload() {}

    private static byte[] bytes(long offset, int length) {
        byte[] bytes = new byte[length];
        for (int done = 0; done < length; ) {
            int start = (int) ((offset + done) % PERIOD.length);
            int count = Math.min(length - done, PERIOD.length - start);
            System.arraycopy(PERIOD, start, bytes, done, count);
            done += count;
        }
        return bytes;
    }

    static ByteBuf fill(ByteBuf target, long offset, int length) {
        return target.writeBytes(bytes(offset, length));
    }

    /** Consumes {@code source}, and returns whether it held the bytes at {@code offset}. */
    static boolean matches(ByteBuf source, long offset) {
        byte[] actual = new byte[source.readableBytes()];
        source.readBytes(actual);
        return Arrays.equals(actual, bytes(offset, actual.length));
    }
}
