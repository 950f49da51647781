package io.nettysmc.engine.upgrade;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.rendezvous.Endpoints;
import io.nettysmc.engine.settings.Mode;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.Status;
import io.nettysmc.engine.status.StreamPath;
import io.nettysmc.engine.stream.Connection;
import io.nettysmc.engine.stream.ReturnToPlain;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides when one connection tries for a fabric, and what follows a failure.
 *
 * <pre>
 *  SILENT --traffic--&gt; WAITING --enough traffic--&gt; MOVING --&gt; UPGRADED
 *                         ^--------------------------+-----------+
 *                            refused, timed out, or rings gone
 * </pre>
 *
 * The {@link Negotiation} does the moving. Any state becomes STOPPED when the connection closes or leaves its loop, by
 * way of SUSPENDING if it has rings to give up first.
 */
public final class Upgrade implements Connection.Observer, ReturnToPlain.Listener {
    private static final long REQUIRED_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    /** A silent connection probes after this, then at four times the interval, in case its peer requires a fabric. */
    private static final long FIRST_PROBE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private static final long LAST_PROBE_NANOS = TimeUnit.SECONDS.toNanos(6);

    private static final Refusal PLAIN_PEER = new Refusal(
            Reason.NO_ANSWER, "The peer sent bytes by TCP. Set UPGRADE to REQUIRED on both ends, or to AUTO here.");
    private static final Refusal CHANGING_LOOPS = new Refusal(
            Reason.RINGS_RELEASED, "The channel left its event loop. New rings follow when there is traffic.");

    private static final Refusal RINGS_HELD = new Refusal(
            Reason.LINK_FAILED, "The peer did not let go of the rings of a channel that is changing loops.");

    private enum State {
        STOPPED,
        SUSPENDING,
        /** Nothing has been read or written, and it probes now and then. */
        SILENT,
        WAITING,
        MOVING,
        UPGRADED
    }

    final Connection connection;
    final StatusReporter reporter = new StatusReporter();
    final FaultScope scope = new FaultScope(this::onFault);

    private final SocketSettings settings;
    final Threshold threshold;
    private final Negotiation negotiation = new Negotiation(this);
    final RetrySchedule retries = new RetrySchedule();
    private final LoopTimer timer = new LoopTimer(scope, this::onTimer);

    /** Why the connection can never leave TCP, if that is so. */
    private @Nullable Refusal obstacle;

    /** Whether the connection's offsets are still those of its socket. */
    BooleanSupplier knowsOffsets = () -> true;

    /** What the status is while the operator's policy keeps it on TCP. */
    private volatile @Nullable Status barred;

    private State state = State.STOPPED;
    private @Nullable UpgradeHost host;
    private @Nullable Endpoints endpoints;

    /** Runs when the rings are gone, while the connection is leaving its loop. */
    private @Nullable Runnable onSuspended;

    /** Whether either end requires a fabric. */
    private boolean required;

    /** Whether {@link #onFault} has run out of memory and will be called again, when it would reset any new rings. */
    private boolean faulted;

    private boolean everUpgraded;
    private long requiredDeadline;

    private long probeInterval;

    public Upgrade(Connection connection, @Nullable Refusal obstacle) {
        this.obstacle = obstacle;
        this.connection = connection;
        this.settings = connection.settings();
        this.threshold = new Threshold(connection);
    }

    /** Any thread. */
    public Status status() {
        Status status = reporter.status();
        if (status.path() != StreamPath.TCP) {
            return status;
        }
        Status byPolicy = required ? null : barred;
        if (settings.mode == Mode.OFF || byPolicy != null) {
            return byPolicy != null ? byPolicy : Status.DISABLED;
        }
        return status == Status.NOT_YET && state == State.MOVING ? Status.MOVING : status;
    }

    /** Any thread, once it has started. */
    ConnectionView view() {
        return new ConnectionView(
                endpoints(),
                status(),
                required,
                connection.traffic(),
                connection.ringPath().ringUse());
    }

    /** The policy spares a connection that requires a fabric, since that would fail on TCP. */
    private @Nullable Refusal whyBarred() {
        Status byPolicy = barred;
        return byPolicy == null || required ? null : byPolicy.refusal();
    }

    private boolean mayLookForPeer() {
        return settings.mode != Mode.OFF && whyBarred() == null && obstacle == null && !faulted;
    }

    boolean hasObstacle() {
        return obstacle != null;
    }

    /** Whether it has never moved, and nothing but more traffic can bring another attempt. */
    boolean awaitsTraffic() {
        return state == State.WAITING && !everUpgraded && !required && !timer.isScheduled();
    }

    /** Throws unless the connection may move now. */
    void checkAllowed() throws Refusal {
        if (obstacle == null && !knowsOffsets.getAsBoolean()) {
            obstacle = KernelUpgrade.BYPASSED;
        }
        Refusal why = obstacle != null ? obstacle : whyBarred();
        if (why != null) {
            throw why;
        }
    }

    /** Throws if the process has no descriptors to spare for a link, unless the connection cannot do without. */
    void checkDescriptors() throws Refusal {
        if (!required && host().budget.process.descriptors.areExhausted()) {
            throw DescriptorReserve.SHORTAGE;
        }
    }

    /** The host's policy has changed. */
    void onPolicy() {
        boolean wasBarred = barred != null;
        readPolicy();
        Refusal why = whyBarred();
        if (why != null) {
            returnToTcp(why);
        } else if (wasBarred) {
            if (obstacle == null) {
                reporter.onLifted(Reason.DISABLED);
            }
            retries.onSuccess();
        }
    }

    private void readPolicy() {
        Endpoints ends = endpoints();
        Refusal why = host().policy
                .whyBarred(ends.remote().getAddress(), ends.serverAddress().getPort());
        barred = why == null ? null : Status.onTcp(why);
    }

    /** Ends a wait for the peer. If descriptors are exhausted it gives up rings too, so that their link can close. */
    void giveBackDescriptors() {
        boolean waiting = negotiation.state() == Negotiation.State.FINDING_PEER;
        if (!required && (waiting || host().budget.process.descriptors.areExhausted())) {
            returnToTcp(DescriptorReserve.SHORTAGE);
        }
    }

    private void returnToTcp(Refusal why) {
        if (state == State.UPGRADED) {
            connection.ringPath().leaveRings(why);
        } else if (state == State.MOVING) {
            stayOnTcp(why);
        }
    }

    /** Whether the connection must not be used yet, because it requires a fabric and has had none. */
    public boolean isAwaited() {
        return required && !everUpgraded;
    }

    /** Starts, or starts again on another loop, for a socket that is connected. */
    public void start(UpgradeHost newHost, Endpoints addresses) {
        if (host == null) {
            newHost.budget.process.descriptors.onOpened(
                    connection.tcpPath().socket().fd());
        }
        host = newHost;
        endpoints = addresses;
        connection.open(this);
        connection.tcpPath().returnToPlain().setListener(this);
        reporter.enter(newHost.loop.counters(), addresses);
        newHost.open.add(this);
        readPolicy(); // After the line above, so that a change is either read here or told to it.
        state = State.WAITING;
        negotiation.attach(newHost);
        threshold.learnFrom(newHost.budget.lifetimesOf(addresses));
        retries.setClientPort(addresses.clientAddress().getPort());
        Mode mode = settings.mode;
        if (mode == Mode.REQUIRED || required) {
            require();
        }
        if (required || (mode == Mode.AUTO && (settings.upgradeThreshold == 0 || obstacle != null))) {
            attempt();
        } else if (mode == Mode.AUTO && !everUpgraded) {
            startProbing();
        }
    }

    private void startProbing() {
        state = State.SILENT;
        probeInterval = FIRST_PROBE_NANOS;
        host().loop.schedule(timer, probeInterval);
    }

    /** Bars application bytes from TCP from now on, because this end or the peer requires a fabric. */
    void require() {
        required = true;
        requiredDeadline = host().loop.nanoTime() + handshakeTimeoutNanos();
        connection.ringPath().useRingsOnly();
    }

    /** Stops for good, before the connection closes. The status stays as it was. */
    public void stop() {
        endAttempt(State.STOPPED);
        negotiation.detach();
        reporter.exit();
        if (host != null) {
            host.open.remove(this);
        }
        finishSuspending();
    }

    /** As {@link #stop}, for a connection whose lifetime the next ones can learn from. */
    public void finish() {
        stop();
        threshold.onClosed();
    }

    /** Gives up the rings, and runs {@code then}, perhaps at once, when the connection may leave its loop. */
    public void suspend(Runnable then) {
        Runnable earlier = onSuspended;
        onSuspended = earlier == null
                ? then
                : () -> {
                    earlier.run();
                    then.run();
                };
        if (connection.ringPath().hasRings()) {
            endAttempt(State.SUSPENDING);
            negotiation.detach();
            connection.ringPath().leaveRings(CHANGING_LOOPS);
            host().loop.schedule(timer, handshakeTimeoutNanos());
        } else {
            stop();
        }
    }

    /**
     * As {@link ReturnToPlain#tryLeave}. An attempt that has touched the stream runs to its end first, since
     * half-way only one direction may have records.
     */
    public boolean tryReturnToPlain() throws IOException {
        if (state == State.MOVING && !required && !connection.tcpPath().isAllPlain()) {
            return false;
        }
        return connection.tcpPath().returnToPlain().tryLeave(handshakeTimeoutNanos());
    }

    @Override
    public void onPlainForGood(Refusal why) {
        obstacle = why;
        stayOnTcp(why);
    }

    @Override
    public Runnable takeMemory(int bytes) throws Refusal {
        return host().budget.takeMemory(endpoints().remote().getAddress(), bytes);
    }

    private void finishSuspending() {
        Runnable then = onSuspended;
        onSuspended = null;
        if (then != null) {
            then.run();
        }
    }

    /** An attempt that has not touched the stream can be dropped. After that, nobody knows what the peer was told. */
    private void onFault(Throwable cause) {
        if (connection.tcpPath().isAllPlain() && !isStopped()) {
            faulted = true;
            endAttempt(State.WAITING); // Before the reason is made, for which there may be no heap.
            stayOnTcp(Refusal.fault(cause));
            faulted = false;
        } else {
            connection.tcpPath().scope().onFault(cause);
        }
    }

    public Endpoints endpoints() {
        return requireNonNull(endpoints);
    }

    boolean isRequired() {
        return required;
    }

    boolean isUpgraded() {
        return state == State.UPGRADED;
    }

    /** Whether the connection has closed, or is leaving its loop. */
    public boolean isStopped() {
        return state == State.STOPPED || state == State.SUSPENDING;
    }

    UpgradeHost host() {
        return requireNonNull(host);
    }

    long handshakeTimeoutNanos() {
        return host().budget.limits().handshakeTimeoutNanos();
    }

    @Override
    public void onTcpTraffic(long bytes) {
        if (state == State.SILENT) {
            state = State.WAITING;
            timer.cancel();
        }
        if (state == State.WAITING
                && !required
                && threshold.add(bytes)
                && mayLookForPeer()
                && retries.isDue(host().wallClock.getAsLong())) {
            host().loop.schedule(timer, 0); // Not from inside a read or write.
        }
    }

    private void onTimer() {
        switch (state) {
            case SILENT -> probe();
            case WAITING -> attemptUnlessInBurst();
            case SUSPENDING -> {
                connection.ringPath().abandonRingsIfAlone(RINGS_HELD);
                host().loop.schedule(timer, handshakeTimeoutNanos());
            }
            case STOPPED, MOVING, UPGRADED -> {}
        }
    }

    private void probe() {
        probeInterval *= 4;
        if (probeInterval <= LAST_PROBE_NANOS) {
            host().loop.schedule(timer, probeInterval);
        }
        joinWaitingPeer();
    }

    private void joinWaitingPeer() {
        try {
            if (mayLookForPeer()) {
                negotiation.probe();
            }
        } catch (IOException e) {
            if (state == State.SILENT) {
                timer.cancel(); // An attempt will find the same, and report it.
            } else {
                negotiation.fail(e);
            }
        }
    }

    /** Moves cost time before they save any, so a burst of them is spread out, unless the user has said when. */
    private void attemptUnlessInBurst() {
        boolean paced = !required && settings.upgradeThreshold == SocketSettings.LEARNT;
        if (!paced
                || !retries.tryPutOff(
                        host().budget.burstMillis(), host().wallClock.getAsLong())) {
            attempt();
        }
    }

    private void attempt() {
        try {
            negotiation.begin();
        } catch (IOException e) {
            negotiation.fail(e);
            if (e instanceof Refusal why && why.reason() == Reason.TOO_MANY_UPGRADES && !required) {
                joinWaitingPeer();
            }
        }
    }

    /** An attempt has begun, which may be the peer's. */
    void onAttempt() {
        state = State.MOVING;
        timer.cancel();
    }

    /** The negotiator has attached rings on {@code path}, after an attempt of {@code nanos}. */
    void onNegotiated(StreamPath path, long nanos) {
        if (settings.mode == Mode.REQUIRED && isAwaited()) {
            connection.reader().catchUp();
            if (connection.reader().hasTcpPayload()) {
                stayOnTcp(PLAIN_PEER);
                return;
            }
        }
        endAttempt(State.UPGRADED);
        everUpgraded = true;
        retries.onSuccess();
        threshold.onUpgraded();
        connection.ringPath().startSending();
        reporter.onUpgraded(path, nanos);
    }

    /** Ends an attempt that has failed, or notes that the rings are gone. */
    void stayOnTcp(Refusal cause) {
        if (isStopped()) {
            return;
        }
        endAttempt(State.WAITING);
        Refusal why = required
                ? cause
                : RetrySchedule.causeOf(cause, reporter.status().refusal());
        connection.ringPath().leaveRings(why);
        Refusal explained = negotiation.withAdvice(why);
        reporter.onRefused(explained);
        threshold.onStayingOnTcp();
        retries.onFailure(
                why.reason(), threshold.hasAnyMovedHere(), host().wallClock.getAsLong());
        if (required && connection.failure() == null) {
            if (isWorthRetrying(why)) {
                host().loop.schedule(timer, REQUIRED_RETRY_NANOS);
            } else {
                connection.fail(explained);
            }
        } else if (!required
                && !everUpgraded
                && connection.traffic().numTransfers() == 0
                && (isPassing(why) || why == DescriptorReserve.SHORTAGE)) {
            startProbing(); // A peer that requires a fabric sends no traffic, which would bring the next attempt.
        }
        connection.wake();
    }

    private boolean isWorthRetrying(Refusal why) {
        boolean inTime = host().loop.nanoTime() - requiredDeadline < 0;
        if (why == Negotiation.NO_ANSWER) {
            // A peer that has had rings is between loops, for as long as it likes.
            return inTime || (everUpgraded && !connection.tcpPath().input().isEnding());
        }
        return inTime && isPassing(why);
    }

    private static boolean isPassing(Refusal why) {
        return why.reason() == Reason.RINGS_RELEASED || why.reason() == Reason.TOO_MANY_UPGRADES;
    }

    private void endAttempt(State next) {
        state = next;
        timer.cancel();
        negotiation.end();
    }

    @Override
    public void onWoken() {
        if (state == State.UPGRADED) {
            return;
        }
        try {
            negotiation.onWoken();
            // With rings attached the peer may be done already, and the handshake will tell.
            if (isAwaited() && !connection.ringPath().hasRings() && connection.failure() == null) {
                if (connection.reader().hasTcpPayload()) {
                    stayOnTcp(PLAIN_PEER);
                } else if (connection.reader().isEnding()) {
                    stayOnTcp(Refusal.PEER_CLOSED);
                }
            }
        } catch (IOException e) {
            negotiation.fail(e);
        }
    }

    @Override
    public void onDetached(Refusal why) {
        switch (state) {
            case SUSPENDING, STOPPED -> {
                if (reporter.status().path() != StreamPath.TCP) {
                    reporter.onRefused(why);
                }
                stop();
            }
            case UPGRADED -> {
                if (required) {
                    require();
                }
                negotiation.fail(why);
            }
            case SILENT, WAITING, MOVING -> {
                // Otherwise they are the rings of an attempt that has failed already.
                if (negotiation.state() == Negotiation.State.NEGOTIATING) {
                    negotiation.fail(why);
                }
            }
        }
    }
}
