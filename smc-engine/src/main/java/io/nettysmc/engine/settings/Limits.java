package io.nettysmc.engine.settings;

import java.util.concurrent.TimeUnit;

/**
 * A group's settings, already checked. Sizes are in bytes.
 *
 * @param memoryBudget ring memory in all
 * @param peerMemoryBudget ring memory for any one local user or remote host
 * @param ringSize the size of a ring for which no socket option is set
 * @param bulkRingSize the same for a direction that carries bulk, while memory is plentiful
 * @param maxRingSize the largest ring, whoever asks
 * @param maxLinks links in all
 * @param maxPeerLinks links to any one local user or remote host
 * @param maxPendingUpgrades connections that are looking for their peer or negotiating
 * @param handshakeTimeoutNanos the time from finding the peer to being on the fabric
 * @param linkIdleNanos how long a link with no connection is kept
 */
public record Limits(
        long memoryBudget,
        long peerMemoryBudget,
        int ringSize,
        int bulkRingSize,
        int maxRingSize,
        int maxLinks,
        int maxPeerLinks,
        int maxPendingUpgrades,
        long handshakeTimeoutNanos,
        long linkIdleNanos) {

    /** SMC's smallest ring. */
    public static final int MIN_RING_SIZE = 16 * 1024;

    public static final int LARGEST_RING_SIZE = 256 * 1024 * 1024;

    public static final long DEFAULT_SPIN_LIMIT_NANOS = 50_000;

    private static final long DEFAULT_MEMORY_BUDGET = 512L << 20;
    private static final int DEFAULT_MAX_LINKS = 8192;

    public static final Limits DEFAULT = new Limits(
            DEFAULT_MEMORY_BUDGET,
            peerShareOf(DEFAULT_MEMORY_BUDGET),
            256 << 10,
            4 << 20,
            16 << 20,
            DEFAULT_MAX_LINKS,
            (int) peerShareOf(DEFAULT_MAX_LINKS),
            1024,
            TimeUnit.SECONDS.toNanos(10),
            TimeUnit.SECONDS.toNanos(5));

    /** What any one peer may have of a limit, unless that is set too. */
    public static long peerShareOf(long total) {
        return total - total / 4;
    }

    /** The ring size that serves a wish for {@code bytes}: a power of two, within the limits. */
    public int fit(int bytes) {
        return Integer.highestOneBit(Math.max(MIN_RING_SIZE, Math.min(bytes, maxRingSize)) - 1) << 1;
    }
}
