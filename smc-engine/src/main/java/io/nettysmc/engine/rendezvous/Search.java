package io.nettysmc.engine.rendezvous;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.linux.Disposal;
import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.stream.Connection;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Looks for one connection's peer at a {@link Place}, and holds one {@link Meeting} at a time with whoever is there.
 *
 * @param <P> what is known of a proven peer
 */
final class Search<P> implements Rendezvous, Place.Visitor<P>, Meeting.Listener<P> {
    /** An end that can neither wait nor join looks again after this, and then at twice the interval. */
    private static final long FIRST_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private static final long SLOWEST_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(320);

    private static final Refusal DISPOSAL_STUCK = new Refusal(
            Reason.OUT_OF_RESOURCES,
            "A process on this host has passed descriptors that will not close, and " + Disposal.MAX_PENDING
                    + " are waiting. End that process.");
    private static final Refusal DISPOSAL_BUSY = new Refusal(
            Reason.TOO_MANY_UPGRADES,
            "The proofs of many other peers wait to be checked. This one will be tried again.");

    private final Connection connection;
    private final Endpoints ends;
    private final Place<P> place;
    /** Null in one network namespace. */
    private final @Nullable TokenExchange tokens;

    private final Rendezvous.Listener<P> listener;
    private final LoopTimer retry;
    private @Nullable Loop loop;
    private @Nullable Meeting<P> meeting;
    /** Whether the side channel of the meeting stays with it once the peer is proven. */
    private boolean keepsChannel;
    /**
     * At a client, a server whose handshakes need no side channel, and which is therefore proven only once. A server
     * goes on meeting, since it cannot know that its last message has arrived.
     */
    private @Nullable P provenForGood;
    /** Whether it has been started, and does not only probe. */
    private boolean started;

    private boolean required;
    private long retryNanos;
    /** Why the last end that this search met was not the peer. */
    private @Nullable Refusal mismatch;
    /** Why it was last refused a permit to wait, unless it has had one since. */
    private @Nullable Refusal noPermit;

    Search(
            Connection connection,
            Endpoints ends,
            Place<P> place,
            @Nullable TokenExchange tokens,
            Rendezvous.Listener<P> listener) {
        this.connection = connection;
        this.ends = ends;
        this.place = place;
        this.tokens = tokens;
        this.listener = listener;
        this.retry = new LoopTimer(listener.scope(), this::retry);
    }

    @Override
    public void moveTo(@Nullable Loop target) {
        loop = target;
        if (tokens != null) {
            tokens.moveTo(target);
        }
    }

    @Override
    public void start(boolean fabricRequired) throws IOException {
        started = true;
        required = fabricRequired;
        retryNanos = FIRST_RETRY_NANOS;
        mismatch = null;
        if (provenForGood != null) {
            listener.onPeerProven(provenForGood);
        } else {
            look();
        }
    }

    @Override
    public void probe() throws IOException {
        if (meeting == null && provenForGood == null && !isDisposalFull()) {
            checkMarked();
            place.join(this);
        }
    }

    private void look() throws IOException {
        if (meeting == null) {
            checkMarked();
            if (isDisposalFull() || !(place.await(this) || place.join(this))) {
                retryLater();
            }
        }
        if (meeting != null) {
            meeting.call(required);
        }
    }

    private void checkMarked() throws IOException {
        if (tokens != null) {
            ends.syn().checkMarked(connection.tcpPath().socket().fd(), ends.client());
            Secrets.prepareHash();
        }
    }

    /** Nobody is met meanwhile, since whoever is could pass more descriptors. After a mere burst it soon ends. */
    private static boolean isDisposalFull() {
        return Disposal.pending() >= Disposal.MAX_PENDING;
    }

    private void retryLater() {
        if (started) {
            loop().schedule(retry, retryNanos);
            retryNanos = Math.min(2 * retryNanos, SLOWEST_RETRY_NANOS);
        }
    }

    private void retry() {
        try {
            look();
        } catch (IOException e) {
            listener.onFailure(e);
        }
    }

    @Override
    public Loop loop() {
        return requireNonNull(loop);
    }

    @Override
    public FaultScope scope() {
        return listener.scope();
    }

    @Override
    public @Nullable Runnable permitToWait(int fd) {
        try {
            noPermit = null;
            return required ? () -> {} : listener.permitToWait(fd);
        } catch (Refusal e) {
            noPermit = e;
            return null;
        }
    }

    @Override
    public void onMet(SideChannel<P> channel, boolean speaksFirst) {
        long timeout = TimeUnit.MILLISECONDS.toNanos(connection.settings().meetingTimeoutMillis);
        Meeting<P> begun = new Meeting<>(channel, ends.client(), timeout, loop(), scope(), this);
        keepsChannel = !channel.isReliable();
        meeting = begun;
        begun.open(speaksFirst);
    }

    @Override
    public void onMatched() throws Refusal {
        listener.onPeerFound();
    }

    @Override
    public void onProven(P peer) throws IOException {
        if (!keepsChannel) {
            endMeeting();
        } else if (ends.client()) {
            provenForGood = peer;
        }
        listener.onPeerProven(peer);
    }

    @Override
    public void onMismatch(@Nullable Refusal why) {
        endMeeting();
        if (why != null) {
            mismatch = why;
        }
        retryLater();
    }

    @Override
    public void onFailure(IOException cause) {
        endMeeting();
        listener.onFailure(cause);
    }

    @Override
    public void onWoken() {
        if (meeting != null) {
            meeting.onWoken();
        }
    }

    @Override
    public boolean mayMissPeer() {
        return tokens != null && meeting == null;
    }

    @Override
    public @Nullable Refusal whyNotMet() {
        if (isDisposalFull()) {
            return Disposal.isStuck() ? DISPOSAL_STUCK : DISPOSAL_BUSY;
        }
        if (required) {
            // A peer that has stalled or left is worth waiting for.
            return mismatch != null && mismatch.reason() == Reason.PEER_UNPROVEN ? mismatch : null;
        }
        return mismatch != null ? mismatch : noPermit;
    }

    @Override
    public void cancel() {
        started = false;
        required = false;
        retry.cancel();
        endMeeting();
    }

    private void endMeeting() {
        place.leave();
        if (meeting != null) {
            meeting.close();
            meeting = null;
        }
    }
}
