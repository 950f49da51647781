package io.nettysmc.engine.rdma;

import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.upgrade.Negotiation;
import io.nettysmc.engine.verbs.Port;
import io.nettysmc.engine.wire.Clc;
import io.nettysmc.engine.wire.LinkEnd;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Answers a Proposal with an Accept, and after the Confirm starts the connection. The server chooses the group. */
final class ServerHandshake extends Handshake {
    private final LinkGroup.Key key;
    private boolean firstContact;
    private boolean accepted;
    private Clc.@Nullable Confirm confirm;

    ServerHandshake(
            RdmaFabric fabric, RdmaNegotiator negotiator, Negotiation negotiation, Port port, Clc.Proposal proposal)
            throws Refusal {
        super(fabric, negotiator, negotiation, port);
        key = keyOf(proposal.peerId(), proposal.gid(), proposal.mac(), proposal.extensions());
        chooseGroup();
    }

    private void chooseGroup() throws Refusal {
        LinkGroup existing = fabric.find(key, LinkGroup::hasRoom);
        firstContact = existing == null;
        use(existing != null ? existing : fabric.create(key, port, sizing.usual.total()));
    }

    void onConfirm(Clc.Confirm message) throws IOException {
        LinkEnd peer = message.link();
        boolean sameGroup = keyOf(message.peerId(), peer.gid(), peer.mac(), message.extensions())
                        .equals(key)
                && message.isFirstContact() == firstContact
                && (firstContact || group().isLinkedTo(peer));
        if (!sameGroup) {
            throw Refusal.violation("a Confirm describes another link than the Proposal or the Accept");
        }
        confirm = message;
        if (firstContact && !group().isEnded()) {
            group().connect(peer);
        }
        advance();
    }

    void onOutOfSync() {
        group().closeToNewcomers();
    }

    @Override
    void advance() throws IOException {
        LinkGroup.State state = group().state();
        if (state.compareTo(LinkGroup.State.ACTIVE) > 0) {
            throw group().endCause();
        }
        boolean ready = state == (firstContact ? LinkGroup.State.OPENED : LinkGroup.State.ACTIVE);
        if (!accepted && ready && hasBuffers()) {
            accepted = true;
            negotiator.answer(
                    new Clc.Accept(ownPeerId(), group().ownEnd(), ownRing(), firstContact, extensions(negotiation)));
        } else if (confirm != null && state == LinkGroup.State.ACTIVE) {
            negotiator.checkStillOpen();
            attach(confirm);
            negotiator.succeed();
        }
    }

    /** Those who wait to join a group cannot finish creating it. They are declined, and their clients propose again. */
    @Override
    void cancel() {
        if (firstContact && confirm == null) {
            group().end(Refusals.GROUP_DELETED);
        }
        super.cancel();
    }
}
