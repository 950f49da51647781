package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import org.jspecify.annotations.Nullable;

/**
 * When a connection may look for its peer again. Both ends must look at the same time to meet, so each wait ends at
 * one of the connection's <b>moments</b>, which repeat with a power-of-two period of the wall clock: however the two
 * ends' periods differ, the longer one's moments are also the shorter one's. The client's port, which both ends know,
 * says where in a period they lie, so that connections that failed together do not come back together.
 */
final class RetrySchedule {
    private static final long SOON_MILLIS = 1 << 8;
    private static final long SOON_LIMIT_MILLIS = 1 << 10;
    private static final long NO_ROOM_LIMIT_MILLIS = 1 << 13;
    private static final long PUT_OFF_LIMIT_MILLIS = 1 << 15;
    private static final long RARE_MILLIS = 1 << 12;
    private static final long RARE_LIMIT_MILLIS = 1 << 18;
    private static final int MAX_DOUBLINGS = 10;

    /** Spreads ports that are close to each other evenly over any period. */
    private static final long SPREAD = 0x9E37_79B9_7F4A_7C15L;

    private long phase;
    private int failures;
    private boolean putOff;
    private boolean lackedRoom;
    private long notBefore;

    /**
     * What to put a failure down to. An end that is still off, or has no room, stays away from the meeting, and those
     * that wait for it crowd each other out. Neither is news, nor a reason to come back sooner.
     */
    static Refusal causeOf(Refusal failure, @Nullable Refusal previous) {
        boolean unmet = failure.reason() == Reason.NO_ANSWER || failure.reason() == Reason.TOO_MANY_UPGRADES;
        boolean staysAway =
                previous != null && (previous.reason() == Reason.MEMORY_BUDGET || previous == Refusal.PEER_OFF);
        return unmet && previous != null && staysAway ? previous : failure;
    }

    void setClientPort(int port) {
        phase = Long.reverse(port * SPREAD);
    }

    /** The first moment after {@code nowMillis}. */
    private long nextMoment(long period, long nowMillis) {
        return nowMillis + period - Math.floorMod(nowMillis - phase, period);
    }

    /**
     * Puts an attempt off to a moment within about {@code millis}, and returns whether it did. It does not if that is
     * 0, or if this attempt has been put off already, so that peers that stall cannot keep others from moving.
     */
    boolean tryPutOff(long millis, long nowMillis) {
        putOff = millis > 0 && !putOff;
        if (putOff) {
            notBefore = nextMoment(Math.min(Long.highestOneBit(2 * millis - 1), PUT_OFF_LIMIT_MILLIS), nowMillis);
        }
        return putOff;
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
        if (lackedRoom != (reason == Reason.MEMORY_BUDGET)) {
            lackedRoom = !lackedRoom;
            failures = 0; // A shortage of room says nothing of other causes, nor they of it.
        }
        int doublings = Math.min(failures++, MAX_DOUBLINGS);
        long period = switch (reason) {
            case RINGS_RELEASED -> 1;
            case MEMORY_BUDGET -> Math.min(SOON_MILLIS << doublings, NO_ROOM_LIMIT_MILLIS);
            // It must come back before a peer that is waiting has given up.
            case TOO_MANY_UPGRADES -> Math.min(SOON_MILLIS << doublings, SOON_LIMIT_MILLIS);
            case NO_ANSWER -> Math.min((othersMoved ? SOON_MILLIS : RARE_MILLIS) << doublings, RARE_LIMIT_MILLIS);
            case DISABLED -> Math.min(SOON_MILLIS << doublings, RARE_LIMIT_MILLIS);
            case LINK_FAILED, HANDSHAKE_TIMEOUT -> Math.min(SOON_MILLIS << doublings, 4 * RARE_MILLIS);
            default -> Math.min(RARE_MILLIS << doublings, RARE_LIMIT_MILLIS);
        };
        notBefore = period == 1 ? 0 : nextMoment(period, nowMillis);
    }
}
