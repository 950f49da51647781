package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The candidates that may reach one connection's peer, best first, and which of them is being tried. Each has its own
 * way of turning the TCP stream to records, so a connection keeps to the one that has begun to.
 */
final class Candidates {
    private static final Refusal NO_FABRIC = new Refusal(
            Reason.NO_FABRIC,
            "No allowed fabric reaches the peer. Shared memory needs one network namespace or a sharedDirectory, and"
                    + " RDMA a RoCE v2 port on the peer's subnet.");

    /** The failures that say nothing about the next candidate. */
    private static final Set<Reason> WORTH_TRYING_NEXT = EnumSet.of(
            Reason.NO_FABRIC,
            Reason.NO_ANSWER,
            Reason.PEER_UNPROVEN,
            Reason.PEER_DECLINED,
            Reason.VERSION_MISMATCH,
            Reason.LINK_LIMIT,
            Reason.OUT_OF_RESOURCES);

    private final Negotiation negotiation;
    private final List<Candidate<?>> all = new ArrayList<>(0);
    private int index;

    /** Why an earlier candidate of this attempt failed. */
    private @Nullable Refusal earlier;

    /** Why a fabric that could reach the peer is no candidate, although there is another. */
    private @Nullable Refusal barred;

    Candidates(Negotiation negotiation) {
        this.negotiation = negotiation;
    }

    /** The candidate that is being tried, or was last. Null before {@link #first} has found one. */
    @Nullable
    Candidate<?> current() {
        return all.isEmpty() ? null : all.get(index);
    }

    /** Begins an attempt, with the best candidate that is still possible. */
    Candidate<?> first(UpgradeHost host) throws IOException {
        if (all.isEmpty()) {
            find(host);
        }
        earlier = null;
        return select(isFree() ? 0 : index);
    }

    /** Joins the peer if it is looking. */
    void probe(UpgradeHost host) throws IOException {
        Candidate<?> best = first(host);
        best.probe();
        if (best.mayMissPeer() && hasNext()) {
            select(index + 1).probe();
        }
    }

    private void find(UpgradeHost host) throws IOException {
        for (Pairing<?> pairing : host.pairings) {
            if (!negotiation.connection().settings().excludes(pairing.fabric().path())) {
                try {
                    add(Candidate.of(pairing, negotiation), host);
                } catch (Refusal e) {
                    if (all.isEmpty()) {
                        throw e;
                    }
                    barred = e;
                }
            }
        }
        if (all.isEmpty()) {
            throw NO_FABRIC;
        }
    }

    private void add(@Nullable Candidate<?> candidate, UpgradeHost host) {
        if (candidate != null) {
            candidate.attach(host);
            all.add(candidate);
        }
    }

    private Candidate<?> select(int chosen) {
        if (chosen != index) {
            all.get(index).cancel();
        }
        index = chosen;
        all.get(index).select();
        return all.get(index);
    }

    private boolean isFree() {
        return negotiation.connection().isAllPlain();
    }

    boolean hasNext() {
        return index + 1 < all.size() && isFree();
    }

    /** Gives the current candidate up for {@code why}. Returns the next, or null if the attempt is over. */
    @Nullable
    Candidate<?> next(Refusal why) {
        if (!hasNext() || !WORTH_TRYING_NEXT.contains(why.reason())) {
            return null;
        }
        earlier = bestExplanation(why);
        return select(index + 1);
    }

    /** What the better candidate found says more than the last one's failure, unless it was routine. */
    Refusal bestExplanation(Refusal last) {
        return earlier != null && (earlier.reason().isNoteworthy() || last.reason() == Reason.NO_FABRIC)
                ? earlier
                : last;
    }

    /** Adds what would let another fabric look for the peer. */
    Refusal withAdvice(Refusal why) {
        return barred != null && why.reason() == Reason.NO_ANSWER
                ? new Refusal(why.reason(), why.sentence() + ' ' + barred.sentence())
                : why;
    }

    void endAttempt() {
        earlier = null;
        if (!all.isEmpty()) {
            all.get(index).cancel();
        }
    }

    void attach(UpgradeHost host) {
        all.forEach(candidate -> candidate.attach(host));
    }

    void detach() {
        all.forEach(Candidate::detach);
    }
}
