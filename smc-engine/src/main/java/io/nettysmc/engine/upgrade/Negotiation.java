package io.nettysmc.engine.upgrade;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.rendezvous.Endpoints;
import io.nettysmc.engine.settings.Settings;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.stream.Connection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs one connection's attempts to move, one at a time, and tells its {@link Upgrade} how each has ended. An attempt
 * tries the {@link Candidate}s that may reach the peer, best first. The public methods are for their negotiators.
 *
 * <pre>
 *  IDLE --begin--&gt; FINDING_PEER --peer found--&gt; NEGOTIATING --succeed or fail--&gt; IDLE
 * </pre>
 *
 * A failure that the next candidate may not share leads to FINDING_PEER instead. Each candidate has its own way of
 * turning the TCP stream to records, so a connection keeps to the one that has begun to.
 */
public final class Negotiation {
    static final Refusal NO_ANSWER = new Refusal(
            Reason.NO_ANSWER,
            "The other end did not come to the meeting. In one network namespace, status names its process. Beyond it,"
                    + " doctor --peer tests the path.");

    private static final Refusal TIMEOUT = new Refusal(
            Reason.HANDSHAKE_TIMEOUT, "The peer did not finish the upgrade within handshakeTimeout. Is it stalled?");
    public static final Refusal NO_FABRIC = new Refusal(
            Reason.NO_FABRIC,
            "No allowed fabric reaches the peer. Shared memory needs one network namespace or a sharedDirectory, and"
                    + " RDMA a port on the peer's subnet.");

    /** The failures that say nothing about the next candidate. */
    private static final Set<Reason> WORTH_TRYING_NEXT = EnumSet.of(
            Reason.NO_FABRIC,
            Reason.NO_ANSWER,
            Reason.PEER_UNPROVEN,
            Reason.PEER_DECLINED,
            Reason.VERSION_MISMATCH,
            Reason.LINK_LIMIT,
            Reason.OUT_OF_RESOURCES);

    enum State {
        IDLE,
        FINDING_PEER,
        NEGOTIATING
    }

    final Upgrade upgrade;

    private final LoopTimer timeout;
    private final List<Candidate<?>> candidates = new ArrayList<>(0);

    /** The candidate that is being tried, or was last. */
    private int index;

    private State state = State.IDLE;
    private long start;

    /** This attempt's place among the group's pending upgrades. */
    private @Nullable Lease pending;

    /** Why an earlier candidate of this attempt failed. */
    private @Nullable Refusal earlier;

    /** Why a fabric that could reach the peer is no candidate, although there is another. */
    private @Nullable Refusal barred;

    Negotiation(Upgrade upgrade) {
        this.upgrade = upgrade;
        this.timeout = new LoopTimer(upgrade.scope, this::onTimeout);
    }

    State state() {
        return state;
    }

    /** The scope of an attempt's work. */
    public FaultScope scope() {
        return upgrade.scope;
    }

    public Connection connection() {
        return upgrade.connection;
    }

    public Endpoints endpoints() {
        return upgrade.endpoints();
    }

    /** Whether either end requires a fabric. */
    public boolean isRequired() {
        return upgrade.isRequired();
    }

    public boolean isUpgraded() {
        return upgrade.isUpgraded();
    }

    /** Whether the connection has closed, or is leaving its loop. */
    public boolean isStopped() {
        return upgrade.isStopped();
    }

    /** False if the connections here have been too short for rings of the size for bulk. */
    public boolean largeRingsPay() {
        return upgrade.host().budget.lifetimesOf(endpoints()).largeRingsPay();
    }

    /** Bars application bytes from TCP from now on, because the peer requires a fabric. */
    public void require() {
        upgrade.require();
    }

    /** A server asks before it makes a link, once it knows that the client could do without. */
    public void checkDescriptors() throws Refusal {
        upgrade.checkDescriptors();
    }

    /** This end has found room for the rings that it last had to refuse. */
    public void onRoomReturned() {
        upgrade.reporter.onLifted(Reason.MEMORY_BUDGET);
    }

    /** Begins an attempt, with the best candidate that is still possible. */
    void begin() throws IOException {
        upgrade.checkAllowed();
        upgrade.checkDescriptors();
        selectBest();
        pending = upgrade.host().budget.takeUpgrade(/* peerFound= */ false);
        leaveIdle();
        findPeer();
    }

    /** Joins the peer if it is looking. */
    void probe() throws IOException {
        selectBest();
        current().probe();
        if (current().rendezvous().mayMissPeer() && hasNext()) {
            select(index + 1);
            current().probe();
        }
    }

    private Candidate<?> current() {
        return candidates.get(index);
    }

    private boolean hasNext() {
        return index + 1 < candidates.size() && connection().tcpPath().isAllPlain();
    }

    private void selectBest() throws IOException {
        if (candidates.isEmpty()) {
            findCandidates();
        }
        select(connection().tcpPath().isAllPlain() ? 0 : index);
    }

    private void select(int chosen) {
        if (chosen != index) {
            current().cancel();
        }
        index = chosen;
        connection().tcpPath().input().useControl(current().negotiator.controlProtocol());
    }

    private void findCandidates() throws IOException {
        for (Pairing<?> pairing : upgrade.host().pairings) {
            try {
                Candidate<?> candidate = Candidate.of(pairing, this);
                if (candidate != null) {
                    candidate.attach(upgrade.host());
                    candidates.add(candidate);
                }
            } catch (Refusal e) {
                if (candidates.isEmpty()) {
                    throw e;
                }
                barred = e;
            }
        }
        if (candidates.isEmpty()) {
            throw NO_FABRIC;
        }
    }

    private void leaveIdle() {
        state = State.FINDING_PEER;
        start = upgrade.host().loop.nanoTime();
        upgrade.onAttempt();
    }

    private void findPeer() {
        state = State.FINDING_PEER;
        // A connection that requires a fabric starts attempt after attempt, and checks its deadline between them.
        long nanos = TimeUnit.MILLISECONDS.toNanos(
                isRequired()
                        ? Settings.MEETING_TIMEOUT_MILLIS.defaultValue()
                        : connection().settings().meetingTimeoutMillis);
        // A peer that has only the next candidate must still be looking when this end gets there.
        upgrade.host().loop.schedule(timeout, hasNext() ? nanos / 2 : nanos);
        try {
            current().start();
        } catch (IOException e) {
            fail(e);
        }
    }

    /** The peer has answered, or has begun an attempt of its own, which this end now joins. */
    public void onPeerFound() throws Refusal {
        if (state == State.IDLE && !isStopped() && !isUpgraded()) {
            upgrade.checkAllowed();
            if (endpoints().client()) {
                upgrade.checkDescriptors();
            }
            leaveIdle();
        }
        if (state == State.FINDING_PEER) {
            state = State.NEGOTIATING;
            releasePlace();
            pending = upgrade.host().budget.takeUpgrade(/* peerFound= */ true);
            upgrade.host().loop.schedule(timeout, upgrade.handshakeTimeoutNanos());
        }
    }

    /** Something may have happened on the TCP stream. */
    void onWoken() throws IOException {
        if (!candidates.isEmpty()) {
            current().rendezvous().onWoken();
            current().negotiator.onWoken();
        }
    }

    private void onTimeout() {
        fail(
                state == State.NEGOTIATING
                        ? TIMEOUT
                        : requireNonNullElse(current().rendezvous().whyNotMet(), NO_ANSWER));
    }

    /** Moves the output to the rings that the negotiator has attached. */
    public void succeed() {
        upgrade.onNegotiated(current().path, upgrade.host().loop.nanoTime() - start);
    }

    /** Ends the handshake, and cancels the negotiator. The connection stays on TCP, or fails if it must not. */
    public void fail(IOException cause) {
        if (isStopped()) {
            return;
        }
        Refusal last = Refusal.of(cause);
        // What the better candidate found says more than the last one's failure, unless it was routine.
        boolean earlierSaysMore =
                earlier != null && (earlier.reason().isNoteworthy() || last.reason() == Reason.NO_FABRIC);
        Refusal why = earlierSaysMore ? requireNonNull(earlier) : last;
        if (state != State.IDLE && hasNext() && WORTH_TRYING_NEXT.contains(last.reason())) {
            earlier = why;
            select(index + 1);
            findPeer();
        } else {
            upgrade.stayOnTcp(why);
        }
    }

    /** Adds what would let another fabric look for the peer. */
    Refusal withAdvice(Refusal why) {
        return barred != null && why.reason() == Reason.NO_ANSWER
                ? new Refusal(why.reason(), why.sentence() + ' ' + barred.sentence())
                : why;
    }

    /** Ends the attempt or the probe, if there is one. */
    void end() {
        state = State.IDLE;
        earlier = null;
        timeout.cancel();
        if (!candidates.isEmpty()) {
            current().cancel();
        }
        releasePlace();
    }

    private void releasePlace() {
        if (pending != null) {
            pending.release();
            pending = null;
        }
    }

    /** The connection has come to a loop. */
    void attach(UpgradeHost host) {
        candidates.forEach(candidate -> candidate.attach(host));
    }

    /** Follows {@link #end} when the connection closes or leaves its loop. */
    void detach() {
        candidates.forEach(candidate -> candidate.rendezvous().moveTo(null));
    }
}
