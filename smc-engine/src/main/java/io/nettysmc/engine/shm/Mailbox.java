package io.nettysmc.engine.shm;

import io.nettysmc.engine.linux.Memory;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;

/**
 * One end's half of a link's shared file, where the peer marks the connections that have news.
 *
 * <pre>
 *    0  summary: a bit for each four words of the map
 *   64  the doorbell's secret, in the client's half
 *   72  1 once the owner has closed its link
 *  128  sleep count: odd while the owner sleeps
 *  256  map: a bit for each slot
 * </pre>
 *
 * A bitmap cannot overflow, and no value in it is invalid: the worst that a peer can cause is a needless look.
 */
final class Mailbox {
    static final int SLOTS = 64 * 4 * 64;
    static final int FILE_SIZE = 2 * 4096;

    private static final int SUMMARY = 0;
    private static final int SECRET = 64;
    private static final int CLOSED = 72;
    private static final int SLEEP_COUNT = 128;
    private static final int MAP = 256;
    private static final int WORDS_PER_BIT = 4;

    private final Memory memory;
    /** The sleep count for which a sender last rang, so that they ring once between them for each sleep. */
    private final AtomicLong lastRungFor = new AtomicLong();

    Mailbox(Memory file, boolean client) {
        this.memory = file.slice(client ? 0 : FILE_SIZE / 2, FILE_SIZE / 2);
    }

    /** The secret that the server has left for the client. Only a proven peer is given the file. */
    long secret() {
        return memory.getLongVolatile(SECRET);
    }

    void leaveSecret(long secret) {
        memory.putLongRelease(SECRET, secret);
    }

    boolean isClosed() {
        return memory.getLongAcquire(CLOSED) == 1;
    }

    /** The owner's side. The socket cannot tell this, since the owner's other loops may still send on it. */
    void setClosed(boolean closed) {
        memory.putLongRelease(CLOSED, closed ? 1 : 0);
    }

    /**
     * The sender's side, on any thread: marks {@code slot}, and returns whether the owner must be woken. Marking comes
     * before reading the sleep count, and the owner publishes the count before reading the summary, so one of them sees
     * the other.
     */
    boolean post(int slot) {
        int word = slot / Long.SIZE;
        memory.getAndBitwiseOrLong(MAP + word * Long.BYTES, 1L << slot);
        memory.getAndBitwiseOrLong(SUMMARY, 1L << (word / WORDS_PER_BIT));
        long rungFor = lastRungFor.get();
        long count = memory.getLongVolatile(SLEEP_COUNT);
        // If the exchange fails, another sender has yet to ring, or has rung since the mark was made.
        return (count & 1) == 1 && count != rungFor && lastRungFor.compareAndSet(rungFor, count);
    }

    /** The owner's side: clears the marks and reports each. Returns whether there were any. */
    boolean collect(IntConsumer slots) {
        if (memory.getLongAcquire(SUMMARY) == 0) {
            return false;
        }
        for (long summary = memory.getAndSetLong(SUMMARY, 0); summary != 0; summary &= summary - 1) {
            int first = Long.numberOfTrailingZeros(summary) * WORDS_PER_BIT;
            for (int word = first; word < first + WORDS_PER_BIT; word++) {
                int at = MAP + word * Long.BYTES;
                long marks = memory.getLongVolatile(at) == 0 ? 0 : memory.getAndSetLong(at, 0);
                for (; marks != 0; marks &= marks - 1) {
                    slots.accept(word * Long.SIZE + Long.numberOfTrailingZeros(marks));
                }
            }
        }
        return true;
    }

    /** The owner's side. After going to sleep, it must fence and {@link #collect} before it really sleeps. */
    void setAsleep(boolean asleep) {
        // Read back, since the file can outlive this object, and a count that came twice would not be rung for.
        long count = memory.getLongAcquire(SLEEP_COUNT);
        if (asleep != ((count & 1) == 1)) {
            memory.putLongRelease(SLEEP_COUNT, count + 1);
        }
    }
}
