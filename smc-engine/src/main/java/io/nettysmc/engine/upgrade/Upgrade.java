package io.nettysmc.engine.upgrade;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.connection.Connection;
import io.nettysmc.engine.connection.SocketSettings;
import io.nettysmc.engine.loop.Timer;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.Route;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Decides when one connection tries for a fabric, and what follows a failure.
 *
 * <pre>
 *  WAITING --traffic--> MEETING --peer found--> NEGOTIATING --> UPGRADED
 *     ^--------------------+------------------------+--------------+       refused, timed out, or rings gone
 * </pre>
 *
 * Any state becomes STOPPED when the connection closes or leaves its loop.
 */
public final class Upgrade implements Connection.Observer {
    /** A read or write counts as at least this, so that a few small exchanges pass the threshold too. */
    private static final int MIN_TRANSFER = 4096;

    private static final long REQUIRED_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    /** A silent connection looks after this, then at four times the interval, in case its peer requires a fabric. */
    private static final long FIRST_LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private static final long LAST_LOOK_NANOS = TimeUnit.SECONDS.toNanos(6);

    private static final Refusal NO_ANSWER = new Refusal(
            Reason.NO_ANSWER,
            "The peer did not answer on the side channel. It does not use this transport, has it switched off, or is"
                    + " behind a proxy or NAT.");
    private static final Refusal TIMEOUT = new Refusal(
            Reason.HANDSHAKE_TIMEOUT, "The peer did not finish the upgrade within handshakeTimeout. Is it stalled?");
    private static final Refusal PLAIN_PEER = new Refusal(
            Reason.NO_ANSWER, "The peer sent bytes by TCP. Set UPGRADE to REQUIRED on both ends, or to AUTO here.");
    private static final Refusal PEER_CLOSED =
            new Refusal(Reason.PEER_CLOSED, "The peer closed the connection before it was on a fabric.");
    private static final Refusal CHANGING_LOOPS = new Refusal(
            Reason.RINGS_RELEASED, "The channel left its event loop. New rings follow when there is traffic.");

    private enum State {
        STOPPED,
        WAITING,
        MEETING,
        NEGOTIATING,
        UPGRADED
    }

    private final Connection connection;
    private final SocketSettings settings;
    private final Journal journal = new Journal();
    private final RetrySchedule retries = new RetrySchedule();
    private final Timer timer = new Timer(this::onTimer);

    private State state = State.STOPPED;
    private @Nullable UpgradeHost host;
    private @Nullable Endpoints endpoints;
    private @Nullable Negotiator negotiator;
    private @Nullable Lease pending;
    /** Runs when the rings are gone, while the connection is leaving its loop. */
    private @Nullable Runnable onSuspended;

    /** Whether either end requires a fabric. */
    private boolean required;

    private boolean everUpgraded;
    private long requiredDeadline;
    private long traffic;
    private long lookInterval = FIRST_LOOK_NANOS;
    private long attemptStart;

    public Upgrade(Connection connection) {
        this.connection = connection;
        this.settings = connection.settings();
    }

    /** Any thread. */
    public Status status() {
        Status status = journal.status();
        return status.route() == Route.TCP && !settings.upgrade ? Status.DISABLED : status;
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
        journal.enter(newHost.loop.counters(), addresses);
        state = State.WAITING;
        if (negotiator != null) {
            try {
                negotiator = newHost.negotiator(this, negotiator);
            } catch (IOException e) {
                negotiator = null;
            }
        }
        if (settings.required || required) {
            require();
            attempt();
        } else if (settings.upgrade && settings.upgradeThreshold == 0) {
            attempt();
        } else if (settings.upgrade && !everUpgraded) {
            newHost.loop.schedule(timer, lookInterval);
        }
    }

    /** Bars application bytes from TCP from now on, because this end or the peer requires a fabric. */
    public void require() {
        required = true;
        requiredDeadline = host().loop.nanoTime() + host().budget.limits().handshakeTimeoutNanos();
        connection.useRingsOnly();
    }

    /** Stops for good, before the connection closes. The status stays as it was. */
    public void stop() {
        endAttempt(State.STOPPED);
        journal.exit();
        finishSuspending();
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
        endAttempt(State.STOPPED);
        if (connection.hasRings()) {
            connection.leaveRings(CHANGING_LOOPS);
            host().loop.schedule(timer, host().budget.limits().handshakeTimeoutNanos());
        } else {
            stop();
        }
    }

    private void finishSuspending() {
        Runnable then = onSuspended;
        onSuspended = null;
        if (then != null) {
            then.run();
        }
    }

    public Connection connection() {
        return connection;
    }

    public Endpoints endpoints() {
        return requireNonNull(endpoints);
    }

    public boolean isRequired() {
        return required;
    }

    public boolean isUpgraded() {
        return state == State.UPGRADED;
    }

    public boolean isStopped() {
        return state == State.STOPPED;
    }

    private UpgradeHost host() {
        return requireNonNull(host);
    }

    @Override
    public void onTcpTraffic(long bytes) {
        if (state != State.WAITING || required) {
            return;
        }
        if (lookInterval > 0) {
            lookInterval = 0;
            timer.cancel();
        }
        traffic += Math.max(bytes, MIN_TRANSFER);
        if (traffic >= settings.upgradeThreshold) {
            traffic = 0;
            if (settings.upgrade && retries.isDue(System.currentTimeMillis())) {
                host().loop.schedule(timer, 0); // Not from inside a read or write.
            }
        }
    }

    private void onTimer() {
        switch (state) {
            case WAITING -> {
                if (required || lookInterval == 0) {
                    attempt();
                } else {
                    look();
                }
            }
            case MEETING -> fail(NO_ANSWER);
            case NEGOTIATING -> fail(TIMEOUT);
            case STOPPED ->
                connection.abandonRings(new Refusal(
                        Reason.LINK_FAILED,
                        "The peer did not let go of the rings of a channel that is changing loops."));
            case UPGRADED -> {}
        }
    }

    private void look() {
        lookInterval = lookInterval * 4 > LAST_LOOK_NANOS ? 0 : lookInterval * 4;
        if (lookInterval > 0) {
            host().loop.schedule(timer, lookInterval);
        }
        try {
            if (settings.upgrade) {
                negotiator().look();
            }
        } catch (IOException e) {
            if (state != State.WAITING) {
                fail(e);
            } else {
                timer.cancel(); // An attempt will find the same, and report it.
            }
        }
    }

    private Negotiator negotiator() throws IOException {
        if (negotiator == null) {
            negotiator = host().negotiator(this, null);
        }
        return negotiator;
    }

    private void attempt() {
        try {
            Negotiator chosen = negotiator();
            beginAttempt();
            host().loop.schedule(timer, meetingNanos());
            chosen.attempt();
        } catch (IOException e) {
            fail(e);
        }
    }

    /** A connection that requires a fabric starts meeting after meeting, and checks its deadline between them. */
    private long meetingNanos() {
        return TimeUnit.MILLISECONDS.toNanos(
                required ? SocketSettings.DEFAULT_MEETING_TIMEOUT_MILLIS : settings.meetingTimeoutMillis);
    }

    private void beginAttempt() throws Refusal {
        state = State.MEETING;
        lookInterval = 0;
        attemptStart = host().loop.nanoTime();
        pending = host().budget.takeUpgrade();
    }

    /** The peer has answered, or has begun an attempt of its own, which this end now joins. */
    public void onPeerFound() throws Refusal {
        if (state == State.WAITING) {
            beginAttempt();
        }
        if (state == State.MEETING) {
            state = State.NEGOTIATING;
            host().loop.schedule(timer, host().budget.limits().handshakeTimeoutNanos());
        }
    }

    /** Moves the output to the rings that the negotiator has attached. */
    public void succeed(Route route) {
        if (settings.required && isAwaited() && connection.hasTcpPayload()) {
            fail(PLAIN_PEER);
            return;
        }
        endAttempt(State.UPGRADED);
        everUpgraded = true;
        retries.onSuccess();
        connection.startSending();
        journal.onUpgraded(route, host().loop.nanoTime() - attemptStart);
        if (!required) {
            host().reclaimer.add(this);
        }
    }

    /** Ends the attempt. The connection stays on TCP, or fails if it must not. */
    public void fail(IOException cause) {
        if (state == State.STOPPED) {
            return;
        }
        Refusal why = Refusal.of(cause);
        endAttempt(State.WAITING);
        connection.leaveRings(why);
        journal.onRefused(why);
        traffic = 0;
        retries.onFailure(why.reason(), System.currentTimeMillis());
        if (required && connection.failure() == null) {
            if (isWorthRetrying(why)) {
                host().loop.schedule(timer, REQUIRED_RETRY_NANOS);
            } else {
                connection.fail(why);
            }
        }
        connection.wake();
    }

    private boolean isWorthRetrying(Refusal why) {
        boolean inTime = host().loop.nanoTime() - requiredDeadline < 0;
        if (why == NO_ANSWER) {
            // A peer that has had rings is between loops, for as long as it likes.
            return inTime || (everUpgraded && !connection.tcpInput().isEnding());
        }
        return inTime && (why.reason() == Reason.RINGS_RELEASED || why.reason() == Reason.TOO_MANY_UPGRADES);
    }

    private void endAttempt(State next) {
        state = next;
        timer.cancel();
        if (negotiator != null) {
            negotiator.cancel();
        }
        if (pending != null) {
            pending.release();
            pending = null;
        }
        if (host != null) {
            host.reclaimer.remove(this);
        }
    }

    @Override
    public void onClc(ByteBuffer message) {
        try {
            negotiator().onClc(message);
        } catch (IOException e) {
            if (state == State.UPGRADED && e instanceof Refusal why && why.reason() == Reason.PROTOCOL_ERROR) {
                connection.fail(why);
            }
            fail(e);
        }
    }

    @Override
    public void onLinkLost() {
        if (negotiator != null) {
            negotiator.onLinkLost();
        }
    }

    @Override
    public void onWoken() {
        if (state == State.UPGRADED) {
            return;
        }
        try {
            if (negotiator != null) {
                negotiator.onWoken();
            }
            // With rings attached the peer may be done already, and the handshake will tell.
            if (isAwaited() && !connection.hasRings() && connection.failure() == null) {
                if (connection.hasTcpPayload()) {
                    throw PLAIN_PEER;
                }
                if (connection.isInputEnding()) {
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
            case STOPPED -> {
                if (journal.status().route() != Route.TCP) {
                    journal.onRefused(why);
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
            case WAITING, MEETING -> {} // The rings of an attempt that has failed already.
        }
    }
}
