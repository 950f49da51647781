package io.nettysmc.engine.verbs;

import java.io.IOException;

/**
 * Where an {@link Endpoint}'s finished work requests appear. To wait without missing one: {@link #poll} until empty,
 * {@link #arm}, poll again, sleep on the descriptor of its {@link #events}, and take those.
 */
public interface Completions {
    int SUCCESS = 0;

    /** The request was not run, because its queue pair is in the error state. */
    int FLUSHED = 5;

    /** libibverbs' words for a {@link #status}. */
    static String describe(int status) {
        return (Verbs.unavailabilityCause() == null ? Native.statusText(status) : "completion") + " (status " + status
                + ")";
    }

    CompletionEvents events();

    /** A number that no other open queue has. */
    long id();

    /**
     * Asks for one event, at the next completion. Those already in the queue need not raise it.
     *
     * @param solicitedOnly wake only for a failure, or the receipt of a message sent with {@link Post#SOLICITED}
     */
    void arm(boolean solicitedOnly) throws IOException;

    /** Takes up to a batch of completions, and returns their number. The getters show them until the next poll. */
    int poll() throws IOException;

    long wrId(int index);

    int status(int index);

    /** The length of a received message. Defined only for a receive that succeeded. */
    int byteLength(int index);
}
