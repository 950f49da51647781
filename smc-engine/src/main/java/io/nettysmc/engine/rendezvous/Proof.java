package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Shows, within one {@link Meeting}, that each of its ends holds an end of the TCP connection. */
interface Proof {
    /** How far the other end is trusted. It only moves forward. */
    enum Progress {
        /** It may be anybody, and the TCP stream has not been touched for it. */
        UNKNOWN,
        /** Short of a lie, it is the peer. */
        MATCHED,
        /** It has proven that, and this end has given all that its own proof takes. */
        COMPLETE
    }

    Progress progress();

    /** What this end has to say now. */
    TokenState state();

    /** The descriptors that go with this end's first message. */
    default int[] credentials() throws IOException {
        return new int[0];
    }

    /**
     * Takes the other end's message, and runs {@code onProgress} if it comes to a result later.
     *
     * @throws Refusal with {@link Reason#PEER_UNPROVEN} if the other end is not the peer
     */
    void onMessage(TokenState theirs, List<Integer> fds, Steps.Step onProgress) throws IOException;

    /** Goes as far as the TCP stream allows. {@code timePassed} is true at regular intervals. */
    default void step(boolean timePassed) {}

    /** Why an end that has spoken would leave before it has matched, unless that is routine. */
    default @Nullable Refusal whyLeft() {
        return null;
    }

    /** It follows the closing of the side channel. */
    default void close() {}
}
