package io.nettysmc.engine.upgrade;

/**
 * What one end has read and written, and what moving that to a fabric would save. The unit of cost is a small read or
 * write on TCP. The constants are from {@code ./smc bench connect}, and err on the side of TCP.
 *
 * @param transfers the reads and writes
 */
record Usage(long transfers, long bytes) {
    /** A read or write counts as at least this much traffic, so that small exchanges pass a threshold too. */
    static final int MIN_TRANSFER = 4096;

    /** The cost of meeting the peer, mapping the rings and giving them up, and of the exchanges on TCP meanwhile. */
    static final int UPGRADE_COST = 130;

    /** A ring saves one unit for this many bytes. */
    private static final double BYTES_PER_SAVING = 32 * 1024;

    /** The page faults of a new ring cost one unit for this many bytes, until bulk has been through both rings. */
    private static final double BYTES_PER_FAULT_COST = 8 * 1024;

    /** The size of both rings. Larger ones go only to connections so long that their faults do not matter. */
    private static final long RING_BYTES = 512 << 10;

    /** Loops that carry bulk take long turns, so about this many bytes pass by TCP during the handshake. */
    private static final long BYTES_DURING_HANDSHAKE = 48 << 20;

    Usage minus(Usage earlier) {
        return new Usage(transfers - earlier.transfers, bytes - earlier.bytes);
    }

    /** About what an upgrade threshold is compared with. */
    long traffic() {
        return Math.max(transfers * MIN_TRANSFER, bytes);
    }

    /** What an upgrade after {@code threshold} would have saved. It is negative for a loss. */
    double gainAt(long threshold) {
        if (traffic() < threshold) {
            return 0;
        }
        double onRings = threshold == 0 ? 1 : 1 - (double) threshold / traffic();
        if (bytes > transfers * BYTES_PER_SAVING) {
            onRings = Math.max(0, onRings - (double) BYTES_DURING_HANDSHAKE / bytes);
        }
        double saved = onRings * (transfers + bytes / BYTES_PER_SAVING);
        return saved - UPGRADE_COST - Math.min(onRings * bytes, (double) RING_BYTES) / BYTES_PER_FAULT_COST;
    }
}
