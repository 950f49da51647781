package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.settings.SocketSettings;

/**
 * How long the connections at one listener or to one destination have lasted, and so when the next should move. No
 * fixed threshold serves all: a connection that ends just after its move has paid for it and gained nothing. Both ends
 * see the same traffic, and so choose alike. Any thread.
 */
final class Lifetimes {
    /** A read or write counts as at least this much traffic, so that small exchanges pass a threshold too. */
    static final int MIN_TRANSFER = 4096;

    /** A move has paid for itself after this many small reads and writes. */
    static final int PAYING_TRANSFERS = 100;

    /** A move that follows this many times the traffic that pays for it can lose only that small a part. */
    private static final int PATIENCE = 25;

    static final long PATIENT_THRESHOLD = (long) PATIENCE * PAYING_TRANSFERS * MIN_TRANSFER;

    /** Reads and writes of this size are bulk, which is fast on TCP too. */
    private static final int BULK_TRANSFER = 32 * 1024;

    /** Bulk pays only after this many bytes: its loops take long turns, and it faults in every page of the rings. */
    private static final long PAYING_BYTES = 64 << 20;

    /** A large ring is faster for bulk, but makes up for its page faults only after this many bytes. */
    static final long LARGE_RING_PAYS_FROM = 512 << 20;

    /** Fewer connections than this show nothing. */
    private static final int ENOUGH = 16;

    /** The means follow about this many of the latest connections. */
    private static final int REMEMBERED = 64;

    /** Whether any connection here has reached a fabric. */
    volatile boolean anyMoved;

    private volatile long threshold = SocketSettings.DEFAULT_UPGRADE_THRESHOLD;
    private long numClosed;
    private long numPayingInARow;
    private long numSinceVeryLong;
    private double meanTransfers;
    private double meanBytes;

    long threshold() {
        return threshold;
    }

    /** A connection that passes a patient threshold is unlike the others, and may be of any length. */
    synchronized boolean largeRingsPay() {
        return numSinceVeryLong < ENOUGH || threshold >= PATIENT_THRESHOLD;
    }

    /** Whether moving this many reads and writes, of so many bytes in all, saves more than it costs. */
    private static boolean pays(double transfers, double bytes) {
        return bytes >= PAYING_BYTES || (transfers >= PAYING_TRANSFERS && bytes < transfers * BULK_TRANSFER);
    }

    /** Takes in a connection that has closed. */
    synchronized void add(long transfers, long bytes) {
        // A very long connection moves under any threshold, and must not outweigh many short ones.
        double part = Math.min(1, PATIENCE / Math.max((double) transfers / PAYING_TRANSFERS, 1));
        long weight = Math.min(++numClosed, REMEMBERED);
        meanTransfers += (part * transfers - meanTransfers) / weight;
        meanBytes += (part * bytes - meanBytes) / weight;
        numPayingInARow = pays((double) transfers, (double) bytes) ? numPayingInARow + 1 : 0;
        numSinceVeryLong = bytes >= LARGE_RING_PAYS_FROM ? 0 : numSinceVeryLong + 1;
        if (numPayingInARow >= ENOUGH) {
            threshold = MIN_TRANSFER;
        } else if (numClosed < ENOUGH || pays(meanTransfers, meanBytes)) {
            threshold = SocketSettings.DEFAULT_UPGRADE_THRESHOLD;
        } else {
            threshold = Math.max(PATIENT_THRESHOLD, 2 * (long) meanBytes);
        }
    }
}
