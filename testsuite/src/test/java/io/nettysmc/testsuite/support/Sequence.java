package io.nettysmc.testsuite.support;

import java.nio.ByteBuffer;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;

/**
 * An endless stream of random bytes that both ends can compute, so that the reader checks every byte. Each direction of
 * each connection has its own, which exposes bytes that stray from another.
 */
public final class Sequence {
    /** A prime, so that no ring or message size lines up with it. */
    private static final int PERIOD = 262_147;

    private static final byte[] TABLE = new byte[PERIOD];

    static {
        new Random(1).nextBytes(TABLE);
    }

    private final long start;
    private final AtomicLong position = new AtomicLong();

    /** One fixed stream, for an end that may write before its ports are known. */
    public Sequence() {
        this(0, 0);
    }

    /** The stream that travels from one port to another. */
    public Sequence(int fromPort, int toPort) {
        start = 65_536L * fromPort + toPort;
    }

    /** The number of bytes produced, or verified. Any thread. */
    public long position() {
        return position.get();
    }

    /** Produces the next bytes. */
    public byte[] next(int length) {
        byte[] bytes = new byte[length];
        long from = start + position.getAndAdd(length);
        for (int done = 0; done < length; ) {
            int index = (int) ((from + done) % PERIOD);
            int count = Math.min(length - done, PERIOD - index);
            System.arraycopy(TABLE, index, bytes, done, count);
            done += count;
        }
        return bytes;
    }

    /** Fails unless {@code bytes} are the next ones. */
    public void verify(ByteBuffer bytes) {
        for (int at = bytes.position(); at < bytes.limit(); ) {
            int index = (int) ((start + position()) % PERIOD);
            int count = Math.min(bytes.limit() - at, PERIOD - index);
            int wrong = bytes.slice(at, count).mismatch(ByteBuffer.wrap(TABLE, index, count));
            if (wrong >= 0) {
                throw new AssertionError("Wrong byte at offset " + (position() + wrong));
            }
            position.addAndGet(count);
            at += count;
        }
    }
}
