package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import org.jspecify.annotations.Nullable;

/**
 * When a connection may look for its peer again. Both ends must look at the same time to meet, so retries fall on
 * multiples of a power-of-two period of the wall clock: however the two ends' periods differ, the longer one's
 * moments are also the shorter one's.
 */
final class RetrySchedule {
    private static final long SOON_MILLIS = 1 << 8;
    private static final long SOON_LIMIT_MILLIS = 1 << 10;
    private static final long NO_ROOM_LIMIT_MILLIS = 1 << 16;
    private static final long RARE_MILLIS = 1 << 12;
    private static final long RARE_LIMIT_MILLIS = 1 << 18;
    private static final int MAX_DOUBLINGS = 10;

    private int failures;
    private boolean lackedRoom;
    private long notBefore;

    /**
     * What to put a failure down to. An end that still has no room stays away from the meeting, and those that wait for
     * it crowd each other out. Neither is news, nor a reason to come back sooner.
     */
    static Refusal causeOf(Refusal failure, @Nullable Refusal previous) {
        boolean unmet = failure.reason() == Reason.NO_ANSWER || failure.reason() == Reason.TOO_MANY_UPGRADES;
        return unmet && previous != null && previous.reason() == Reason.MEMORY_BUDGET ? previous : failure;
    }

    boolean isDue(long nowMillis) {
        // A wait longer than any period means that the clock has been set back.
        return nowMillis >= notBefore || notBefore - nowMillis > RARE_LIMIT_MILLIS;
    }

    void onSuccess() {
        failures = 0;
        notBefore = 0;
    }

    /** {@code othersMoved} says that this service's peers do answer, so that this one was probably only busy. */
    void onFailure(Reason reason, boolean othersMoved, long nowMillis) {
        if (reason == Reason.MEMORY_BUDGET && !lackedRoom) {
            failures = 0; // Earlier failures say nothing of how long the shortage will last.
        }
        lackedRoom = reason == Reason.MEMORY_BUDGET;
        int doublings = Math.min(failures++, MAX_DOUBLINGS);
        long period = switch (reason) {
            case RINGS_RELEASED -> 1;
            case MEMORY_BUDGET -> Math.min(SOON_MILLIS << doublings, NO_ROOM_LIMIT_MILLIS);
            // It must come back before a peer that is waiting has given up.
            case TOO_MANY_UPGRADES -> Math.min(SOON_MILLIS << doublings, SOON_LIMIT_MILLIS);
            case NO_ANSWER -> Math.min((othersMoved ? SOON_MILLIS : RARE_MILLIS) << doublings, RARE_LIMIT_MILLIS);
            case LINK_FAILED, HANDSHAKE_TIMEOUT -> Math.min(SOON_MILLIS << doublings, 4 * RARE_MILLIS);
            default -> Math.min(RARE_MILLIS << doublings, RARE_LIMIT_MILLIS);
        };
        notBefore = period == 1 ? 0 : (nowMillis / period + 1) * period;
    }
}
