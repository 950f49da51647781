package io.nettysmc.engine.upgrade;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.loop.Owner;
import io.nettysmc.engine.rendezvous.Endpoints;
import io.nettysmc.engine.settings.Mode;
import io.nettysmc.engine.settings.Settings;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.Status;
import io.nettysmc.engine.status.StreamPath;
import io.nettysmc.engine.stream.Connection;
import io.nettysmc.engine.stream.ReturnToPlain;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Decides when one connection tries for a fabric, and what follows a failure.
 *
 * <pre>
 *  SILENT --traffic--&gt; WAITING --enough traffic--&gt; FINDING_PEER --peer found--&gt; NEGOTIATING --&gt; UPGRADED
 *                         ^-----------------------------+---------------------------+--------------+
 *                                     refused, timed out, or rings gone
 * </pre>
 *
 * A failure that the next candidate may not share leads to FINDING_PEER instead. Any state becomes STOPPED when the
 * connection closes or leaves its loop, by way of SUSPENDING if it has rings to give up first.
 */
public final class Upgrade implements Connection.Observer, ReturnToPlain.Listener, Negotiation {
    private static final long REQUIRED_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    /** A silent connection probes after this, then at four times the interval, in case its peer requires a fabric. */
    private static final long FIRST_PROBE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private static final long LAST_PROBE_NANOS = TimeUnit.SECONDS.toNanos(6);

    private static final Refusal NO_ANSWER = new Refusal(
            Reason.NO_ANSWER,
            "The peer did not answer on the side channel. It does not use this transport, has it switched off, is"
                    + " behind a proxy or masquerading NAT, or is in another container without the same"
                    + " sharedDirectory.");
    private static final Refusal TIMEOUT = new Refusal(
            Reason.HANDSHAKE_TIMEOUT, "The peer did not finish the upgrade within handshakeTimeout. Is it stalled?");
    private static final Refusal PLAIN_PEER = new Refusal(
            Reason.NO_ANSWER, "The peer sent bytes by TCP. Set UPGRADE to REQUIRED on both ends, or to AUTO here.");
    private static final Refusal PEER_CLOSED =
            new Refusal(Reason.PEER_CLOSED, "The peer closed the connection before it was on a fabric.");
    private static final Refusal CHANGING_LOOPS = new Refusal(
            Reason.RINGS_RELEASED, "The channel left its event loop. New rings follow when there is traffic.");

    private static final Refusal SWITCHED_OFF = requireNonNull(Status.SWITCHED_OFF.refusal());
    private static final Refusal RINGS_HELD = new Refusal(
            Reason.LINK_FAILED, "The peer did not let go of the rings of a channel that is changing loops.");

    private enum State {
        STOPPED,
        SUSPENDING,
        /** Nothing has been read or written, and it probes now and then. */
        SILENT,
        WAITING,
        FINDING_PEER,
        NEGOTIATING,
        UPGRADED
    }

    private final Connection connection;
    private final SocketSettings settings;
    private final Threshold threshold;
    private final StatusReporter reporter = new StatusReporter();
    private final Candidates candidates = new Candidates(this);
    private final RetrySchedule retries = new RetrySchedule();
    private final Owner owner = new Owner(this::onFault);
    private final LoopTimer timer = new LoopTimer(owner, this::onTimer);

    /** Why the connection can never leave TCP, if that is so. */
    private @Nullable Refusal obstacle;

    private State state = State.STOPPED;
    private @Nullable UpgradeHost host;
    private @Nullable Endpoints endpoints;

    private @Nullable Lease pending;

    /** Held in addition to {@link #pending}, until the peer is found. */
    private @Nullable Lease search;

    /** Runs when the rings are gone, while the connection is leaving its loop. */
    private @Nullable Runnable onSuspended;

    /** Whether either end requires a fabric. */
    private boolean required;

    private boolean everUpgraded;
    private long requiredDeadline;

    private long probeInterval;
    private long attemptStart;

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
        return settings.mode == Mode.OFF ? Status.DISABLED : isSwitchedOff() ? Status.SWITCHED_OFF : status;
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

    /** The kill switch spares a connection that requires a fabric, since that would fail on TCP. */
    private boolean isSwitchedOff() {
        return host != null && host.switchedOff && !required;
    }

    private boolean mayLookForPeer() {
        return settings.mode != Mode.OFF && !isSwitchedOff() && obstacle == null;
    }

    /** The kill switch has been thrown, or taken back. */
    void onKillSwitch() {
        if (!isSwitchedOff()) {
            if (reporter.status().refusal() == SWITCHED_OFF) {
                reporter.onRefusalLifted();
            }
            retries.onSuccess();
        } else if (state == State.UPGRADED) {
            connection.ringPath().leaveRings(SWITCHED_OFF);
        } else if (state == State.FINDING_PEER || state == State.NEGOTIATING) {
            stayOnTcp(SWITCHED_OFF);
        }
    }

    /** Whether the connection must not be used yet, because it requires a fabric and has had none. */
    public boolean isAwaited() {
        return required && !everUpgraded;
    }

    /** Starts, or starts again on another loop, for a socket that is connected. */
    public void start(UpgradeHost newHost, Endpoints addresses) {
        host = newHost;
        endpoints = addresses;
        connection.open(this);
        connection.returnToPlain().setListener(this);
        reporter.enter(newHost.loop.counters(), addresses);
        newHost.open.add(this);
        state = State.WAITING;
        candidates.attach(newHost);
        threshold.learnFrom(newHost.budget.lifetimes.of(addresses));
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

    @Override
    public void require() {
        required = true;
        requiredDeadline = host().loop.nanoTime() + host().budget.limits().handshakeTimeoutNanos();
        connection.ringPath().useRingsOnly();
    }

    /** Stops for good, before the connection closes. The status stays as it was. */
    public void stop() {
        endAttempt(State.STOPPED);
        candidates.detach();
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
            candidates.detach();
            connection.ringPath().leaveRings(CHANGING_LOOPS);
            host().loop.schedule(timer, host().budget.limits().handshakeTimeoutNanos());
        } else {
            stop();
        }
    }

    /**
     * As {@link ReturnToPlain#tryLeave}. An attempt that has touched the stream runs to its end first, since
     * half-way only one direction may have records.
     */
    public boolean tryReturnToPlain() throws IOException {
        boolean attempting = state == State.FINDING_PEER || state == State.NEGOTIATING;
        if (attempting && !required && !connection.isAllPlain()) {
            return false;
        }
        return connection.returnToPlain().tryLeave(host().budget.limits().handshakeTimeoutNanos());
    }

    @Override
    public void onPlainForGood(Refusal why) {
        obstacle = why;
        if (!isStopped()) {
            stayOnTcp(why);
        }
    }

    @Override
    public Runnable takeMemory(int bytes) throws Refusal {
        return host().budget.takeMemory(endpoints().remote().getAddress(), bytes)::release;
    }

    private void finishSuspending() {
        Runnable then = onSuspended;
        onSuspended = null;
        if (then != null) {
            then.run();
        }
    }

    @Override
    public Owner owner() {
        return owner;
    }

    /** An attempt that has not touched the stream can be dropped. After that, nobody knows what the peer was told. */
    private void onFault(Throwable cause) {
        if (connection.isAllPlain() && !isStopped()) {
            stayOnTcp(Refusal.fault(cause));
        } else {
            connection.owner().onFault(cause);
        }
    }

    @Override
    public Connection connection() {
        return connection;
    }

    @Override
    public Endpoints endpoints() {
        return requireNonNull(endpoints);
    }

    @Override
    public boolean isRequired() {
        return required;
    }

    @Override
    public boolean isUpgraded() {
        return state == State.UPGRADED;
    }

    @Override
    public boolean largeRingsPay() {
        return threshold.largeRingsPay();
    }

    @Override
    public boolean isStopped() {
        return state == State.STOPPED || state == State.SUSPENDING;
    }

    private UpgradeHost host() {
        return requireNonNull(host);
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
            case WAITING -> attempt();
            case FINDING_PEER ->
                fail(requireNonNullElse(requireNonNull(candidates.current()).hindrance(), NO_ANSWER));
            case NEGOTIATING -> fail(TIMEOUT);
            case SUSPENDING -> {
                connection.ringPath().abandonRingsIfAlone(RINGS_HELD);
                host().loop.schedule(timer, host().budget.limits().handshakeTimeoutNanos());
            }
            case STOPPED, UPGRADED -> {}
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
                candidates.probe(host());
            }
        } catch (IOException e) {
            if (state == State.SILENT) {
                timer.cancel(); // An attempt will find the same, and report it.
            } else {
                fail(e);
            }
        }
    }

    private void attempt() {
        try {
            if (obstacle != null) {
                throw obstacle;
            }
            Candidate<?> candidate = candidates.first(host());
            search = host().budget.takeSearch();
            beginAttempt();
            findPeer(candidate);
        } catch (IOException e) {
            fail(e);
            if (e instanceof Refusal why && why.reason() == Reason.TOO_MANY_UPGRADES && !required) {
                joinWaitingPeer();
            }
        }
    }

    private void findPeer(Candidate<?> candidate) {
        state = State.FINDING_PEER;
        // A connection that requires a fabric starts attempt after attempt, and checks its deadline between them.
        long nanos = TimeUnit.MILLISECONDS.toNanos(
                required ? Settings.MEETING_TIMEOUT_MILLIS.defaultValue() : settings.meetingTimeoutMillis);
        // A peer that has only the next candidate must still be looking when this end gets there.
        host().loop.schedule(timer, candidates.hasNext() ? nanos / 2 : nanos);
        try {
            candidate.start();
        } catch (IOException e) {
            fail(e);
        }
    }

    private void beginAttempt() throws Refusal {
        if (isSwitchedOff()) {
            throw SWITCHED_OFF;
        }
        if (obstacle != null) {
            throw obstacle;
        }
        state = State.FINDING_PEER;
        attemptStart = host().loop.nanoTime();
        pending = host().budget.takeUpgrade();
    }

    @Override
    public void onPeerFound() throws Refusal {
        if (state == State.SILENT || state == State.WAITING) {
            beginAttempt();
        }
        if (state == State.FINDING_PEER) {
            state = State.NEGOTIATING;
            endSearch();
            host().loop.schedule(timer, host().budget.limits().handshakeTimeoutNanos());
        }
    }

    @Override
    public void succeed() {
        if (settings.mode == Mode.REQUIRED && isAwaited()) {
            connection.reader().catchUp();
            if (connection.reader().hasTcpPayload()) {
                fail(PLAIN_PEER);
                return;
            }
        }
        endAttempt(State.UPGRADED);
        everUpgraded = true;
        retries.onSuccess();
        threshold.onUpgraded();
        connection.ringPath().startSending();
        reporter.onUpgraded(
                requireNonNull(candidates.current()).path, host().loop.nanoTime() - attemptStart);
        if (!required) {
            host().reclaimer.add(this);
        }
    }

    @Override
    public void fail(IOException cause) {
        if (isStopped()) {
            return;
        }
        Refusal why = Refusal.of(cause);
        Candidate<?> next = pending == null || why == PLAIN_PEER ? null : candidates.next(why);
        if (next != null) {
            findPeer(next);
        } else {
            Refusal previous = required ? null : reporter.status().refusal();
            stayOnTcp(RetrySchedule.causeOf(candidates.bestExplanation(why), previous));
        }
    }

    private void stayOnTcp(Refusal why) {
        endAttempt(State.WAITING);
        connection.ringPath().leaveRings(why);
        Refusal explained = candidates.withAdvice(why);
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
        } else if (!required && !everUpgraded && connection.numTransfers() == 0 && isPassing(why)) {
            startProbing(); // A peer that requires a fabric sends no traffic, which would bring the next attempt.
        }
        connection.wake();
    }

    private boolean isWorthRetrying(Refusal why) {
        boolean inTime = host().loop.nanoTime() - requiredDeadline < 0;
        if (why == NO_ANSWER) {
            // A peer that has had rings is between loops, for as long as it likes.
            return inTime || (everUpgraded && !connection.tcpInput().isEnding());
        }
        return inTime && isPassing(why);
    }

    private static boolean isPassing(Refusal why) {
        return why.reason() == Reason.RINGS_RELEASED || why.reason() == Reason.TOO_MANY_UPGRADES;
    }

    private void endSearch() {
        if (search != null) {
            search.release();
            search = null;
        }
    }

    private void endAttempt(State next) {
        state = next;
        timer.cancel();
        candidates.endAttempt();
        endSearch();
        if (pending != null) {
            pending.release();
            pending = null;
        }
        if (host != null) {
            host.reclaimer.remove(this);
        }
    }

    @Override
    public void onWoken() {
        if (state == State.UPGRADED) {
            return;
        }
        try {
            Candidate<?> candidate = candidates.current();
            if (candidate != null) {
                candidate.onWoken();
            }
            // With rings attached the peer may be done already, and the handshake will tell.
            if (isAwaited() && !connection.ringPath().hasRings() && connection.failure() == null) {
                if (connection.reader().hasTcpPayload()) {
                    throw PLAIN_PEER;
                }
                if (connection.reader().isEnding()) {
                    throw PEER_CLOSED;
                }
            }
        } catch (IOException e) {
            fail(e);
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
                fail(why);
            }
            case NEGOTIATING -> fail(why);
            case SILENT, WAITING, FINDING_PEER -> {} // The rings of an attempt that has failed already.
        }
    }
}
