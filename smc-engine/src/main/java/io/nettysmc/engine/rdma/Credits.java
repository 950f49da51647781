package io.nettysmc.engine.rdma;

import io.nettysmc.engine.status.Refusal;

/**
 * Keeps a send from ever meeting an empty receive queue. A <b>credit</b> is a receive that the peer has posted and
 * announced. Every CDC announces those posted since the last.
 */
final class Credits {
    /** What each end may assume before it has heard anything. */
    private static final int INITIAL = 4;
    /** A message that only returns credits spends one, so it waits for this many, or each would prompt the next. */
    private static final int THRESHOLD = 16;

    private static final int MOST = 0xFFFF;

    private int available = INITIAL;
    private int unannounced = -INITIAL;

    void onPosted(int receives) {
        unannounced += receives;
    }

    void onGranted(int credits) throws Refusal {
        if (available + credits > MOST) {
            throw Refusal.violation("it has granted more credits than a link can have");
        }
        available += credits;
    }

    /** How many messages may go. The last credit is kept for one that returns credits, or both ends could run dry. */
    int spendable() {
        return Math.max(0, available - 1);
    }

    boolean isAnnouncementDue() {
        return unannounced >= THRESHOLD && available > 0;
    }

    /** Spends a credit on an LLC message, which has no field to return any. */
    void spend() {
        available--;
    }

    /** Spends a credit on a CDC, and returns the number that it must announce. */
    int spendAndAnnounce() {
        available--;
        int announced = unannounced;
        unannounced = 0;
        return announced;
    }
}
