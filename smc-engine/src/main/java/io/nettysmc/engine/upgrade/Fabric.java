package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.status.StreamPath;

/**
 * One loop's share of a way to carry rings.
 *
 * @param <P> what it must know of a proven peer
 */
public interface Fabric<P> {
    StreamPath path();

    /** Whether this host has what the fabric needs, as far as a cheap look can tell. */
    boolean isPresent();

    Negotiator<P> newNegotiator(Negotiation negotiation);

    /** Whether it holds links, which need the loop to run. */
    boolean isBusy();

    /** {@link Budget#linkIdleNanos} may have fallen. */
    default void reviewIdleLinks() {}

    /** Frees everything. The connections have been closed. */
    void close();
}
