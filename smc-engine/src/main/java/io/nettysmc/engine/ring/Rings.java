package io.nettysmc.engine.ring;

import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Counters;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.RingUse;
import org.jspecify.annotations.Nullable;

/**
 * A connection's pair of rings on one conduit, from the moment they are attached until they are released. Reports
 * from the fabric change only this state and wake the owner, who acts on them later.
 */
public final class Rings implements Conduit.Listener {
    /** The two halves. Other packages only query them, and make changes through this class. */
    public final SendRing tx;

    public final ReceiveRing rx;

    private final Conduit conduit;
    private final CloseState closeState = new CloseState();
    private final Snapshot snapshot = new Snapshot();
    private final Counters counters;

    private final ConduitTraits traits;
    private final Runnable wake;

    private boolean updateRequested;
    private boolean leaving;
    private boolean awaited;
    private @Nullable Refusal failure;

    /** Creates the rings; {@code wake} must do no more than submit a job. */
    public Rings(Conduit conduit, Counters counters, Runnable wake) {
        this.conduit = conduit;
        this.traits = conduit.traits();
        this.tx = new SendRing(conduit.sndbuf(), conduit.peerRmbSize(), traits.sndbufIsPeerRmb());
        this.rx = new ReceiveRing(conduit.rmb());
        this.counters = counters;
        this.wake = wake;
    }

    public Conduit conduit() {
        return conduit;
    }

    public ConduitTraits traits() {
        return traits;
    }

    public CloseState closeState() {
        return closeState;
    }

    /** Whether nothing has failed, and neither end has begun to close or to leave. */
    public boolean isUndisturbed() {
        return failure == null && closeState.isOpen();
    }

    /** Whether bytes may still be put. */
    public boolean isWritable() {
        return mayReceive() && !closeState.isLocalFinal();
    }

    @Override
    public boolean isDrained() {
        return tx.peerConsumed() == tx.produced();
    }

    /** Any thread, even after the release, since it touches no ring. */
    public RingUse use() {
        return new RingUse(
                Math.max(0, tx.unconsumed()),
                conduit.peerRmbSize(),
                Math.max(0, rx.readable()),
                conduit.rmb().size());
    }

    /** The stream offset that follows the last byte put. */
    public long writeOffset() {
        return snapshot.base + tx.produced();
    }

    /** Declares that the next byte put has the stream offset {@code offset}. The ring must be drained. */
    public void resumeAt(long offset) {
        snapshot.base = offset - tx.produced();
        updateRequested = false;
    }

    /** Asks the peer to report every read, so that we learn when the ring is drained. */
    public void requestUpdates() {
        updateRequested = true;
        send();
    }

    /** As {@link #requestUpdates}, but only until the next CDC. */
    @Override
    public void askWhatPeerHasRead() {
        if (!isDrained() && isWritable()) {
            boolean before = updateRequested;
            requestUpdates();
            updateRequested = before;
        }
    }

    /** Copies {@code length} bytes, no more than {@link SendRing#room}. The peer hears of them at {@link #send}. */
    public void put(long source, int length) {
        tx.put(source, length);
        counters.add(traits.bytesSent(), length);
    }

    /** Sends what was put, and the state of both rings. */
    public void send() {
        if (failure != null) {
            return;
        }
        snapshot.produced = tx.produced();
        snapshot.origin = tx.origin();
        snapshot.producer = tx.cursor();
        snapshot.consumer = rx.report();
        snapshot.flags = closeState.localFlags()
                | (tx.window() == 0 ? Snapshot.WRITE_BLOCKED : 0)
                | (updateRequested ? Snapshot.UPDATE_REQUESTED : 0);
        conduit.send(snapshot);
    }

    /** Asks for the owner to be woken by the next completion, which would otherwise pass in silence. */
    public void awaitProgress() {
        awaited = true;
    }

    /** Whether all that was sent has arrived. To be woken when that may have changed, {@link #awaitProgress}. */
    public boolean isSettled() {
        return failure != null || conduit.isSettled();
    }

    /** Takes the fabric's news now, without waiting for the loop. */
    public void poll() {
        if (failure == null) {
            conduit.poll();
        }
    }

    /** The peer's TCP stream has ended, and with it all that the peer can add to the ring. */
    public void onInputEnd() {
        poll();
        rx.onEnd(!traits.sndbufIsPeerRmb());
    }

    /** Whether more bytes could still arrive. */
    public boolean mayReceive() {
        return failure == null && !closeState.isPeerFinal();
    }

    /** Moves {@code length} bytes, no more than {@link ReceiveRing#readable}, to {@code target}. */
    public void take(long target, int length) {
        rx.take(target, length);
        counters.add(traits.bytesReceived(), length);
        updateIfDue();
    }

    /** Drops bytes that have already come another way. */
    public void skip(int length) {
        rx.skip(length);
        updateIfDue();
    }

    /** Does what the peer's CDCs call for. The owner calls it when woken. */
    public void respond() {
        if (closeState.answer()) {
            send();
        } else {
            updateIfDue();
        }
        if (closeState.isLocalFinal() && !isSettled()) {
            awaitProgress(); // The rings can be released only once their last CDC has arrived.
        }
    }

    private void updateIfDue() {
        if (rx.isUpdateDue() && !closeState.isLocalFinal()) {
            counters.increment(Counter.WINDOW_UPDATES);
            send();
        }
    }

    /** Tells the peer one of {@link Snapshot}'s closing flags. */
    public void raise(int flag) {
        if (closeState.raise(flag)) {
            send();
        }
    }

    /** Starts to give the rings up. They may be released once {@link #isOver}. */
    public void leave() {
        leaving = true;
        raise(Snapshot.LEFT);
        poll(); // Where an end leaves alone, this finds the last bytes that the peer's writes have taken.
    }

    /** Whether nothing more will pass. A peer that merely closed leaves the rings to be read in place. */
    public boolean isOver() {
        if (failure != null) {
            return leaving || !closeState.isPeerClosed();
        }
        if (!leaving && (!closeState.isPeerFinal() || closeState.isPeerClosed())) {
            return false;
        }
        return traits.sndbufIsPeerRmb() || (closeState.isPeerFinal() && isSettled());
    }

    public @Nullable Refusal failure() {
        return failure;
    }

    @Override
    public void onCdc(long producer, long consumer, int flags, long base) {
        if (!mayReceive()) {
            return;
        }
        if (!rx.onProducerCursor(producer, flags, base) || !tx.onConsumerCursor(consumer)) {
            onFailure(Refusal.violation("a cursor lies outside its ring"));
            return;
        }
        closeState.onPeerFlags(flags);
        wake.run();
    }

    @Override
    public void onPeerGone() {
        if (mayReceive()) {
            closeState.onPeerGone();
            wake.run();
        }
    }

    @Override
    public void onRewind(long origin) {
        if (mayReceive() && !rx.onRewind(origin)) {
            onFailure(Refusal.violation("a ring was rewound under unread bytes"));
        }
    }

    @Override
    public void prefetchInput() {
        rx.prefetch();
    }

    @Override
    public void prefetchExchange() {
        if (rx.readable() > 0) {
            rx.prefetch();
            if (isWritable() && isDrained()) {
                tx.prefetch();
            }
        }
    }

    @Override
    public void onDelivered(long count) {
        tx.onDelivered(count);
    }

    @Override
    public void onProgress() {
        if (awaited) {
            awaited = false;
            wake.run();
        }
    }

    @Override
    public boolean isAwaitingProgress() {
        return awaited;
    }

    @Override
    public void onFailure(Refusal why) {
        if (failure == null) {
            failure = why;
            wake.run();
        }
    }
}
