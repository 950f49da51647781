package io.nettysmc.engine.settings;

import static java.util.Objects.requireNonNullElse;

/**
 * A group's settings, already checked. Sizes are in bytes.
 *
 * @param memoryBudget ring memory in all, which is the {@link DefaultBudget} unless it was given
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

    /** A direction that carries bulk gets this, unless the user has chosen a ring size. */
    private static final long BULK_RING_SIZE = 4 << 20;

    /** Throws {@link IllegalArgumentException} if the values contradict each other. */
    public static Limits of(SettingValues values) {
        long budget = requireNonNullElse(
                values.given(Settings.MEMORY_BUDGET), DefaultBudget.ofProcess().bytes());
        long ringSize = values.get(Settings.RING_SIZE);
        long maxRingSize = values.get(Settings.MAX_RING_SIZE);
        int maxLinks = values.get(Settings.MAX_LINKS);
        if (ringSize > maxRingSize) {
            throw new IllegalArgumentException("ringSize: " + ringSize + " (expected: " + MIN_RING_SIZE + " to "
                    + maxRingSize + "). Lower it, or raise maxRingSize.");
        }
        return new Limits(
                budget,
                requireNonNullElse(values.given(Settings.PEER_MEMORY_BUDGET), peerShareOf(budget)),
                (int) ringSize,
                (int) (values.given(Settings.RING_SIZE) == null ? BULK_RING_SIZE : ringSize),
                (int) maxRingSize,
                maxLinks,
                requireNonNullElse(values.given(Settings.MAX_PEER_LINKS), (int) peerShareOf(maxLinks)),
                values.get(Settings.MAX_PENDING_UPGRADES),
                values.get(Settings.HANDSHAKE_TIMEOUT).toNanos(),
                values.get(Settings.LINK_IDLE_TIMEOUT).toNanos());
    }

    /** What one peer may take of a limit, unless a setting says otherwise. */
    public static long peerShareOf(long total) {
        return total - total / 4;
    }

    /** The ring size that serves a wish for {@code bytes}: a power of two, within the limits. */
    public int fit(int bytes) {
        return Integer.highestOneBit(Math.max(MIN_RING_SIZE, Math.min(bytes, maxRingSize)) - 1) << 1;
    }
}
