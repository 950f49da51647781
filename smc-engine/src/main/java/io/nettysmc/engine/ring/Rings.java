package io.nettysmc.engine.ring;

import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Counters;

/**
 * A connection's pair of rings on one conduit, from the moment they are attached until they are released.
 */
public final class Rings {
    /** Where bytes have to travel, a long write sends this many before it copies more, so that the wire is not idle. */
    private static final int PART = 64 * 1024;

    /** The two halves, and how far their use has got. What the peer must hear of is done through this class. */
    public final SendRing tx;

    public final ReceiveRing rx;
    public final CloseState state = new CloseState();

    public final ReaderReports readers;

    private final RingsListener listener;
    private final Conduit conduit;
    private final Snapshot snapshot = new Snapshot();
    private final Counters counters;

    private final ConduitTraits traits;

    private boolean leaving;

    /** Creates the rings; {@code wake} must do no more than submit a job. */
    public Rings(Conduit conduit, Counters counters, Runnable wake) {
        this.conduit = conduit;
        this.traits = conduit.traits();
        this.tx = new SendRing(conduit.sndbuf(), conduit.peerRmbSize(), traits, counters);
        this.rx = new ReceiveRing(conduit.rmb());
        this.readers = conduit.readers();
        this.counters = counters;
        this.listener = new RingsListener(this, wake);
    }

    /** For {@link Conduit#open}. */
    public Conduit.Listener listener() {
        return listener;
    }

    public Conduit conduit() {
        return conduit;
    }

    /** Asks the peer to report every read, so that we learn when the ring is drained. */
    public void requestUpdates() {
        tx.updateRequested = true;
        send();
    }

    /** As {@link #requestUpdates}, but only until the next CDC. */
    public void askWhatPeerHasRead() {
        if (!tx.isDrained() && state.isWritable()) {
            boolean before = tx.updateRequested;
            requestUpdates();
            tx.updateRequested = before;
        }
    }

    /** Copies {@code length} bytes, no more than {@link SendRing#room}. The peer hears of them by the next send. */
    public void put(long source, int length) {
        if (traits.sndbufIsPeerRmb()) {
            tx.put(source, length);
            return;
        }
        for (int done = 0; done < length; done += PART) {
            if (tx.produced() - snapshot.produced >= PART) {
                send();
            }
            tx.put(source + done, Math.min(length - done, PART));
        }
    }

    /** Sends what was put, and the state of both rings. */
    public void send() {
        if (state.failure() != null) {
            return;
        }
        snapshot.produced = tx.produced();
        snapshot.base = tx.base();
        snapshot.origin = tx.origin();
        snapshot.producer = tx.cursor();
        snapshot.consumer = rx.report();
        snapshot.flags = state.localFlags()
                | (tx.window() == 0 ? Snapshot.WRITE_BLOCKED : 0)
                | (tx.updateRequested ? Snapshot.UPDATE_REQUESTED : 0);
        conduit.send(snapshot);
    }

    /** Asks for the owner to be woken by the next completion, which would otherwise pass in silence. */
    public void awaitProgress() {
        listener.awaited = true;
    }

    /** Whether all that was sent has arrived. To be woken when that may have changed, {@link #awaitProgress}. */
    public boolean isSettled() {
        return state.failure() != null || conduit.isSettled();
    }

    /** Takes the fabric's news now, without waiting for the loop. */
    public void poll() {
        if (state.failure() == null) {
            conduit.poll();
        }
    }

    /** The peer's TCP stream has ended, and with it all that the peer can add to the ring. */
    public void onInputEnd() {
        poll();
        rx.onEnd(!traits.sndbufIsPeerRmb());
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
        if (state.answer()) {
            send();
        } else {
            updateIfDue();
        }
        if (state.isLocalFinal() && !isSettled()) {
            awaitProgress(); // The rings can be released only once their last CDC has arrived.
        }
    }

    private void updateIfDue() {
        if (rx.isUpdateDue() && !state.isLocalFinal()) {
            counters.increment(Counter.WINDOW_UPDATES);
            send();
        }
    }

    /** Tells the peer one of {@link Snapshot}'s closing flags. */
    public void raise(int flag) {
        if (state.raise(flag)) {
            send();
        }
    }

    /** Starts to give the rings up. They may be released once {@link #isOver}. */
    public void leave(boolean disabled) {
        leaving = true;
        raise(Snapshot.LEFT | (disabled ? Snapshot.DISABLED : 0));
        poll(); // Where an end leaves alone, this finds the last bytes that the peer's writes have taken.
    }

    /** Whether nothing more will pass. A peer that merely closed leaves the rings to be read in place. */
    public boolean isOver() {
        if (state.failure() != null) {
            return leaving || !state.isPeerClosed();
        }
        if (!leaving && (!state.isPeerFinal() || state.isPeerClosed())) {
            return false;
        }
        return traits.sndbufIsPeerRmb() || (state.isPeerFinal() && isSettled());
    }
}
