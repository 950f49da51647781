package io.nettysmc.engine.connection;

import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;

/** Why rings end when the peer is the cause. */
final class Detachments {
    static final Refusal PEER_LEFT = new Refusal(
            Reason.RINGS_RELEASED,
            "The peer gave up the rings, because they were idle or its channel is changing loops."
                    + " New ones follow when there is traffic.");
    static final Refusal PEER_LOST_LINK =
            new Refusal(Reason.LINK_FAILED, "The peer reported that the RDMA link failed. Check the network.");

    private Detachments() {}
}
