package io.nettysmc.engine.upgrade;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.rendezvous.Rendezvous;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.StreamPath;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One connection's use of a {@link Pairing}: it hands the peer that the rendezvous proves to the negotiator. */
final class Candidate<P> implements Rendezvous.Listener<P> {
    final StreamPath path;
    final Negotiator<P> negotiator;

    private final Negotiation negotiation;

    /** Null only while it is being made, or for a candidate that {@link #of} then drops. */
    private @Nullable Rendezvous rendezvous;

    private Candidate(Fabric<P> fabric, Negotiation negotiation) {
        this.path = fabric.path();
        this.negotiation = negotiation;
        this.negotiator = fabric.newNegotiator(negotiation);
    }

    /** Returns null if the pairing may not be used, or cannot reach the peer. */
    static <P> @Nullable Candidate<P> of(Pairing<P> pairing, Negotiation negotiation) throws IOException {
        if (negotiation.connection().settings().excludes(pairing.fabric().path())
                || !pairing.fabric().isPresent()) {
            return null;
        }
        Candidate<P> candidate = new Candidate<>(pairing.fabric(), negotiation);
        candidate.rendezvous =
                pairing.rendezvous().create(negotiation.connection(), negotiation.endpoints(), candidate);
        return candidate.rendezvous == null ? null : candidate;
    }

    Rendezvous rendezvous() {
        return requireNonNull(rendezvous);
    }

    void attach(UpgradeHost host) {
        negotiator.moveTo(host.fabric(path));
        rendezvous().moveTo(host.loop);
    }

    void start() throws IOException {
        negotiator.prepare(() -> rendezvous().start(negotiation.isRequired()), negotiation::fail);
    }

    /** A probe that fails later is not reported: an attempt will find the same. */
    void probe() throws IOException {
        negotiator.prepare(rendezvous()::probe, ignored -> {});
    }

    void cancel() {
        rendezvous().cancel();
        negotiator.cancel();
    }

    @Override
    public FaultScope scope() {
        return negotiation.scope();
    }

    @Override
    public Runnable permitToWait(int fd) throws Refusal {
        return negotiation.upgrade.host().budget.process.descriptors.permitToWait(fd);
    }

    @Override
    public void onPeerFound() throws Refusal {
        negotiation.onPeerFound();
    }

    @Override
    public void onPeerProven(P peer) throws IOException {
        negotiator.onPeerProven(peer);
    }

    @Override
    public void onFailure(IOException cause) {
        negotiation.fail(cause);
    }
}
