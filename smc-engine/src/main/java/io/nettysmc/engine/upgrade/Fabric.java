package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.Route;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One loop's share of a way to carry rings. */
public interface Fabric {
    Route route();

    /**
     * Returns what will negotiate for this connection, or null if the peer is not within this fabric's reach.
     *
     * @param previous its negotiator on the loop that it came from, if any
     * @throws Refusal if the peer is within reach, but something that can be cured is missing
     */
    @Nullable
    Negotiator negotiator(Upgrade upgrade, @Nullable Negotiator previous) throws IOException;

    /** Whether it holds links, which need the loop to run. */
    boolean isBusy();

    /** Frees everything. The connections have been closed. */
    void close();
}
