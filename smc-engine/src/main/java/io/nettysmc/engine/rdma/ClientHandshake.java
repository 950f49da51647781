package io.nettysmc.engine.rdma;

import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.upgrade.Negotiation;
import io.nettysmc.engine.verbs.Port;
import io.nettysmc.engine.wire.Clc;
import java.io.IOException;

/** Answers an Accept with a Confirm, having attached the rings, and created the group if it is the first contact. */
final class ClientHandshake extends Handshake {
    private final Clc.Accept accept;
    private boolean confirmed;

    ClientHandshake(RdmaFabric fabric, RdmaNegotiator negotiator, Negotiation negotiation, Port port, Clc.Accept accept)
            throws Refusal {
        super(fabric, negotiator, negotiation, port);
        this.accept = accept;
        LinkGroup.Key key =
                keyOf(accept.peerId(), accept.link().gid(), accept.link().mac(), accept.extensions());
        LinkGroup group = accept.isFirstContact()
                ? fabric.create(key, port, sizing.usual.total())
                : fabric.find(key, known -> known.state() == LinkGroup.State.ACTIVE && known.isLinkedTo(accept.link()));
        if (group == null) {
            throw Refusals.OUT_OF_SYNC;
        }
        use(group);
    }

    @Override
    void advance() throws IOException {
        if (confirmed) {
            return; // The conduit hears of the group's end from here on.
        }
        LinkGroup.State state = group().state();
        if (state.compareTo(LinkGroup.State.ACTIVE) > 0) {
            throw group().endCause();
        }
        if (state == LinkGroup.State.OPENED) {
            group().connect(accept.link());
        }
        if (state != LinkGroup.State.OPENING && hasBuffers() && state.compareTo(LinkGroup.State.CONFIRMING) >= 0) {
            negotiator.checkStillOpen();
            confirmed = true;
            Clc.Confirm confirm = new Clc.Confirm(
                    ownPeerId(), group().ownEnd(), ownRing(), accept.isFirstContact(), extensions(negotiation));
            negotiator.onAttached(attach(accept));
            negotiator.answer(confirm);
        }
    }
}
