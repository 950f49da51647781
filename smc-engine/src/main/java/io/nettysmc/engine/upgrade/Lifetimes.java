package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.settings.SocketSettings;
import java.util.Arrays;

/**
 * The latest connections that have closed at one listener or to one destination, and the upgrade threshold that would
 * have served them best. Both ends see the same traffic, and so choose alike. Any thread.
 */
final class Lifetimes {
    /** Twenty times what an upgrade costs, so that one made after this much traffic loses a twentieth at most. */
    static final long PATIENT_THRESHOLD = 20L * Usage.UPGRADE_COST * Usage.MIN_TRANSFER;

    /** A large ring is faster for bulk, but makes up for its page faults only after this many bytes. */
    static final long LARGE_RING_PAYS_FROM = 512 << 20;

    private static final int KEPT = 64;

    /** The threshold is chosen again after this many connections. Until the first choice, the default applies. */
    private static final int BATCH = 16;

    private final Usage[] latest = new Usage[KEPT];
    private long numClosed;
    private volatile long threshold = SocketSettings.DEFAULT_UPGRADE_THRESHOLD;

    private volatile boolean largeRingsPay = true;

    /** Whether any connection here has reached a fabric. */
    volatile boolean anyMoved;

    long threshold() {
        return threshold;
    }

    boolean largeRingsPay() {
        return largeRingsPay;
    }

    synchronized void add(Usage closed) {
        latest[(int) (numClosed++ % KEPT)] = closed;
        if (numClosed % BATCH == 0) {
            Usage[] known = Arrays.copyOf(latest, (int) Math.min(numClosed, KEPT));
            threshold = choose(known);
            // A connection that passes a patient threshold is unlike these, and may be of any length.
            largeRingsPay = threshold >= PATIENT_THRESHOLD
                    || Arrays.stream(known).anyMatch(each -> each.bytes() >= LARGE_RING_PAYS_FROM);
        }
    }

    private static long choose(Usage[] known) {
        long longest = 0;
        for (Usage each : known) {
            longest = Math.max(longest, each.traffic());
        }
        // If no threshold would have gained, only a connection that is far longer than these moves.
        long best = Math.max(PATIENT_THRESHOLD, 2 * longest);
        double bestGain = 0;
        for (long candidate = Usage.MIN_TRANSFER; candidate < longest; candidate *= 4) {
            double gain = 0;
            for (Usage each : known) {
                gain += each.gainAt(candidate);
            }
            if (gain > bestGain) {
                best = candidate;
                bestGain = gain;
            }
        }
        return best;
    }
}
