package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.loop.Loop;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Where the ends of one connection open a {@link SideChannel} to each other.
 *
 * @param <P> what is known of a peer that is proven there
 */
interface Place<P> {
    /** The end that comes to the place. */
    interface Visitor<P> {
        Loop loop();

        FaultScope scope();

        /** As {@link Rendezvous.Listener#permitToWait}, but returns null if it is refused. */
        @Nullable
        Runnable permitToWait(int fd);

        /** Takes over a channel to somebody, unless it throws. */
        void onMet(SideChannel<P> channel, boolean speaksFirst);

        void onFailure(IOException cause);
    }

    /** Waits for one other end to {@link #join}, until {@link #leave}. Returns false if it cannot. */
    default boolean await(Visitor<P> visitor) throws IOException {
        return false;
    }

    /** Opens a channel now, and returns whether it could. */
    boolean join(Visitor<P> visitor) throws IOException;

    default void leave() {}
}
