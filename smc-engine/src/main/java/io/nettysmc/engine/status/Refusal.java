package io.nettysmc.engine.status;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Reason} with a sentence that names the cause and the cure. It is thrown inside a handshake and kept as the
 * connection's status afterwards. The sentence names no connection, so that equal causes are logged once.
 */
public final class Refusal extends IOException {
    private static final long serialVersionUID = 1L;

    /** For a peer that has given up or declined rings, and said that this is its operator's choice. */
    public static final Refusal PEER_OFF = new Refusal(
            Reason.DISABLED, "The other end has turned fabrics off for this connection. Its own status says how.");

    /** For a connection that requires a fabric, and has not had one. */
    public static final Refusal PEER_CLOSED =
            new Refusal(Reason.PEER_CLOSED, "The peer closed the connection before it was on a fabric.");

    private final Reason reason;
    private final String sentence;
    private final boolean fatal;

    public Refusal(Reason reason, String sentence) {
        this(reason, sentence, false, null);
    }

    private Refusal(Reason reason, String sentence, boolean fatal, @Nullable Throwable fault) {
        super(sentence, fault);
        this.fatal = fatal || reason == Reason.PROTOCOL_ERROR;
        this.reason = reason;
        this.sentence = sentence;
    }

    /** Returns {@code cause} if it is a refusal, and otherwise takes it for a system call that found no resources. */
    public static Refusal of(IOException cause) {
        return cause instanceof Refusal refusal
                ? refusal
                : new Refusal(
                        Reason.OUT_OF_RESOURCES,
                        "The upgrade needs a resource that the system refused: " + Log.describe(cause)
                                + ". Check the limits on open files and memory.");
    }

    /** For a peer that broke the protocol by sending {@code what}. */
    public static Refusal violation(String what) {
        return new Refusal(Reason.PROTOCOL_ERROR, "The peer broke the protocol: " + what + '.');
    }

    /** See {@link #isFatal}. */
    public static Refusal fatal(Reason reason, String sentence) {
        return new Refusal(reason, sentence, true, null);
    }

    /** For work that has thrown what nothing expected. */
    public static Refusal fault(Throwable cause) {
        // The JDK wraps the error if it meets it while it links a lambda, or twice in a try with resources.
        return new Refusal(
                Reason.OUT_OF_RESOURCES,
                cause instanceof OutOfMemoryError || cause.getCause() instanceof OutOfMemoryError
                        ? "The JVM ran out of memory. Raise -Xmx or -XX:MaxDirectMemorySize."
                        : "The transport met an unexpected " + cause.getClass().getName()
                                + ". Report it, with the log.",
                true,
                cause);
    }

    /** For a Decline from the peer. */
    public static Refusal declined(Reason reason) {
        return new Refusal(reason, "The peer declined the upgrade (" + reason + "). Its log gives the cause.");
    }

    /** For a peer that has closed its side channel in the middle of an upgrade. */
    public static Refusal brokenOff() {
        return new Refusal(Reason.RINGS_RELEASED, "The peer broke off the upgrade, as it does when it closes.");
    }

    /** For a connection that cannot take new rings yet. */
    public static Refusal ringsPending() {
        return new Refusal(Reason.RINGS_RELEASED, "Earlier rings are still being given up, or hold unread bytes.");
    }

    public Reason reason() {
        return reason;
    }

    /** Whether rings that end for this cause cannot be trusted, so that their connection must be reset. */
    public boolean isFatal() {
        return fatal;
    }

    public String sentence() {
        return sentence;
    }

    @Override
    public synchronized Throwable fillInStackTrace() {
        return this; // Routine, and the sentence says it all.
    }
}
