package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.loop.Owner;
import io.nettysmc.engine.rendezvous.Endpoints;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.stream.Connection;
import java.io.IOException;

/** A connection's upgrade, as a {@link Negotiator} sees it and reports to it. The upgrade keeps the timeouts. */
public interface Negotiation {
    /** The owner of an attempt's work. */
    Owner owner();

    Connection connection();

    Endpoints endpoints();

    /** Whether either end requires a fabric. */
    boolean isRequired();

    boolean isUpgraded();

    /** False if the connections here have been too short for rings of the size for bulk. */
    boolean largeRingsPay();

    /** Whether the connection has closed, or is leaving its loop. */
    boolean isStopped();

    /** Bars application bytes from TCP from now on, because this end or the peer requires a fabric. */
    void require();

    /** The peer has answered, or has begun an attempt of its own, which this end now joins. */
    void onPeerFound() throws Refusal;

    /** Moves the output to the rings that the negotiator has attached. */
    void succeed();

    /** Ends the handshake, and cancels the negotiator. The connection stays on TCP, or fails if it must not. */
    void fail(IOException cause);
}
