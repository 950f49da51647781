package io.nettysmc.engine.ring;

/** Decides whether flushed bytes should wait for more. Held bytes stay with the channel, and their promises wait. */
public final class Cork {

    /** The most that TCP_CORK gathers. */
    private static final int MAX_CORKED = 64 * 1024;

    /** What to do with a flush. */
    public enum Verdict {
        SEND,
        /** Until the CDC in flight completes. No timer is needed, and an idle connection is never held. */
        AUTOCORK,
        /** Until TCP_CORK is cleared or its time runs out. */
        CORK
    }

    private Cork() {}

    /** Judges {@code pending} bytes. An {@code autocorkSize} of 0 turns autocorking off. */
    public static Verdict judge(long pending, int sndbufSize, boolean inFlight, int autocorkSize, boolean corked) {
        if (corked && pending < Math.min(sndbufSize / 2, MAX_CORKED)) {
            return Verdict.CORK;
        }
        return inFlight && pending < Math.min(sndbufSize / 2, autocorkSize) ? Verdict.AUTOCORK : Verdict.SEND;
    }
}
