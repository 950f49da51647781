package io.nettysmc.agent.emulation;

import io.nettysmc.engine.status.Log;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;

/** What a failure inside the agent means for the program. Each kind is told once. Any thread. */
enum Fault {
    /** The agent had not touched the socket. */
    STAYS_ON_TCP("a connection stays on TCP"),

    /** Bytes may be missing, so both ends must be told. */
    RESET("a connection has failed, which the program sees as a reset"),

    /** No event has been lost. */
    TURN_REPEATED("a turn of a loop has failed, and is repeated");

    /** The reason that a socket gives after {@link #STAYS_ON_TCP}. */
    static final Refusal BARRED = new Refusal(
            Reason.OUT_OF_RESOURCES,
            "The agent met a fault while it followed the socket. Standard error has the cause.");

    private final String consequence;

    @SuppressWarnings("ImmutableEnumChecker") // There is one standard error for the process too.
    private boolean told;

    Fault(String consequence) {
        this.consequence = consequence;
    }

    /** It never throws. So it uses a monitor, since the first use of an atomic's VarHandle needs heap. */
    synchronized void tell(Throwable cause) {
        try {
            if (!told) {
                Messages.say(consequence + ". This is said once: " + Log.describe(cause));
                told = true;
            }
        } catch (Throwable ignored) {
            // The heap may have room by the next time.
        }
    }
}
