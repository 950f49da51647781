package io.nettysmc.engine.rendezvous;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether the other end of a {@link SideChannel} holds the other end of the TCP connection. Each end sends
 * its whole state whenever that changes, and repeats it if the channel may lose it. The {@link Proof} decides.
 *
 * <pre>
 *  SILENT --called, or spoken to--&gt; GREETING --matched--&gt; PROVING --both ends done--&gt; PROVEN
 * </pre>
 *
 * @param <P> what is known of a proven peer
 */
final class Meeting<P> {
    /** How long the other end of a reliable channel may stay silent, while the real peer may be waiting elsewhere. */
    private static final long SILENCE_NANOS = TimeUnit.SECONDS.toNanos(1);
    /** How long a probe listens on a channel that does not show whether anybody is there. */
    private static final long PROBE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    /** A peer that has not answered is probably plain TCP, and is called five times at most. */
    private static final long FIRST_CALL_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private static final int BACKOFF = 4;

    private static final Refusal SILENT_LISTENER = new Refusal(
            Reason.HANDSHAKE_TIMEOUT,
            "The process that holds the name of the connection's meeting does not answer. It is a stalled peer, or a"
                    + " stranger, who was given nothing of use. Find it with ss -xlp.");

    private enum State {
        SILENT,
        GREETING,
        PROVING,
        /** An unreliable channel goes on answering, since the peer may have missed the last message. */
        PROVEN
    }

    /** Hears the outcome. After the last two calls it closes the meeting. */
    interface Listener<P> {
        void onMatched() throws Refusal;

        /** It takes over the socket of a reliable channel, unless it throws. */
        void onProven(P peer) throws IOException;

        /** It was not the peer, who may still come. */
        void onMismatch(@Nullable Refusal why);

        void onFailure(IOException cause);
    }

    private final SideChannel<P> channel;
    private final Listener<P> listener;
    private final boolean client;
    private final long timeoutNanos;
    private final Steps steps;
    private final LoopTimer expiry;
    private final LoopTimer tick;
    private @Nullable Proof proof;
    private State state = State.SILENT;
    /** Without its wish for an answer. */
    private @Nullable MeetingMessage lastSent;

    private @Nullable MeetingMessage lastReceived;
    private long callNanos = FIRST_CALL_NANOS;
    private boolean callsSteadily;

    /** Takes over {@code channel}. Once the other end has spoken, it has {@code timeoutNanos} to match. */
    Meeting(
            SideChannel<P> channel,
            boolean client,
            long timeoutNanos,
            Loop loop,
            FaultScope scope,
            Listener<P> listener) {
        this.channel = channel;
        this.listener = listener;
        this.client = client;
        this.timeoutNanos = timeoutNanos;
        this.steps = new Steps(loop, scope, this::onFailure);
        this.expiry = steps.newTimer(this::onExpiry);
        this.tick = steps.newTimer(this::onTick);
    }

    /** Starts to listen. The outcome may be reported within this call. */
    void open(boolean speaksFirst) {
        steps.run(() -> {
            steps.schedule(expiry, channel.isReliable() ? SILENCE_NANOS : PROBE_NANOS);
            proof = channel.open(steps, this::onMessage);
            if (speaksFirst) {
                state = State.GREETING;
                tell(false);
            }
        });
    }

    /** Calls on an unreliable channel until it is closed: rarely, unless {@code steadily} or it is answered. */
    void call(boolean steadily) {
        if (!channel.isReliable() && !isMatched()) {
            state = State.GREETING;
            callsSteadily = steadily;
            expiry.cancel();
            steps.run(this::onTick);
        }
    }

    boolean isMatched() {
        return state == State.PROVING || state == State.PROVEN;
    }

    /** Something may have happened on the TCP stream. */
    void onWoken() {
        if (state == State.PROVING) {
            steps.run(() -> advance(false));
        }
    }

    private Proof proof() {
        return requireNonNull(proof);
    }

    private void onMessage(MeetingMessage message, List<Integer> fds) throws IOException {
        if (message.client() == client) {
            throw TokenProof.OTHER_CONNECTION;
        }
        if (lastReceived == null && expiry.isScheduled()) {
            steps.schedule(expiry, timeoutNanos);
        }
        if (state == State.SILENT) {
            state = State.GREETING;
        }
        lastReceived = message;
        proof().onMessage(message.tokens(), fds, () -> advance(false));
        advance(message.wantsAnswer());
    }

    private void advance(boolean answerWanted) throws IOException {
        if (state == State.GREETING && proof().progress() != Proof.Progress.UNKNOWN) {
            state = State.PROVING;
            expiry.cancel();
            steps.schedule(tick, TICK_NANOS);
            listener.onMatched();
        }
        proof().step(false);
        if (hasNews() || (answerWanted && !channel.isReliable())) {
            tell(false);
        }
        // On a reliable channel the fabric's messages follow, so the other end must have sent its last.
        if (state == State.PROVING
                && isDone()
                && (!channel.isReliable() || requireNonNull(lastReceived).done())) {
            state = State.PROVEN;
            tick.cancel();
            if (channel.isReliable()) {
                steps.cancel();
            }
            channel.handOver(listener);
        }
    }

    private boolean isDone() {
        return proof().progress() == Proof.Progress.COMPLETE;
    }

    private MeetingMessage message(boolean wantsAnswer) {
        return new MeetingMessage(client, wantsAnswer, isDone(), proof().state());
    }

    /** It compares bytes, since a record's own comparison is slow to link. */
    private boolean hasNews() {
        if (lastSent == null) {
            return true;
        }
        return !(lastSent.done() && channel.isReliable())
                && !Arrays.equals(lastSent.encode(), message(false).encode());
    }

    private void tell(boolean wantsAnswer) throws IOException {
        channel.send(message(wantsAnswer), lastSent == null ? proof().credentials() : new int[0]);
        lastSent = message(false);
    }

    private void onTick() throws IOException {
        if (callsSteadily || state == State.PROVING) {
            steps.schedule(tick, TICK_NANOS);
        } else {
            steps.schedule(tick, callNanos);
            callNanos *= BACKOFF;
        }
        proof().step(true);
        if (!channel.isReliable()) {
            tell(true);
        }
        advance(false);
    }

    private void onExpiry() throws IOException {
        // A loop that was held up runs its timers before it sees what has arrived meanwhile.
        steps.schedule(expiry, timeoutNanos);
        if (lastReceived != null || !channel.receive()) {
            listener.onMismatch(lastSent != null && lastReceived == null ? SILENT_LISTENER : null);
        }
    }

    private void onFailure(IOException cause) {
        Reason reason = cause instanceof Refusal refusal ? refusal.reason() : null;
        if (cause instanceof EOFException && isMatched()) {
            listener.onFailure(Refusal.brokenOff());
        } else if (cause instanceof EOFException) {
            listener.onMismatch(lastReceived == null ? null : proof().whyLeft());
        } else if (reason == Reason.PEER_UNPROVEN && !isMatched()) {
            listener.onMismatch((Refusal) cause);
        } else {
            if (reason == Reason.VERSION_MISMATCH) {
                stateVersion();
            }
            listener.onFailure(cause);
        }
    }

    private void stateVersion() {
        try {
            channel.send(new MeetingMessage(client, false, false, TokenState.NONE));
        } catch (IOException ignored) {
            // The peer stays on TCP all the same, and knows less of why.
        }
    }

    /** A second call does nothing. */
    void close() {
        steps.cancel();
        channel.close();
        if (proof != null) {
            proof.close();
        }
    }
}
