package io.nettysmc.engine.ring;

import io.nettysmc.engine.status.Refusal;

/** Takes the fabric's reports into one pair of {@link Rings}, and wakes their owner, who acts on them later. */
final class RingsListener implements Conduit.Listener {
    /** Whether the owner wants to be woken by the next completion. */
    boolean awaited;

    private final Rings rings;
    private final SendRing tx;
    private final ReceiveRing rx;
    private final CloseState state;
    private final Runnable wake;

    RingsListener(Rings rings, Runnable wake) {
        this.rings = rings;
        this.tx = rings.tx;
        this.rx = rings.rx;
        this.state = rings.state;
        this.wake = wake;
    }

    @Override
    public void onCdc(long producer, long consumer, int flags, long base) {
        if (!state.mayReceive()) {
            return;
        }
        if (!rx.onProducerCursor(producer, flags, base) || !tx.onConsumerCursor(consumer)) {
            onFailure(Refusal.violation("a cursor lies outside its ring"));
            return;
        }
        state.onPeerFlags(flags);
        wake.run();
    }

    @Override
    public void onPeerGone() {
        if (state.mayReceive()) {
            state.onPeerGone();
            wake.run();
        }
    }

    @Override
    public void onRewind(long origin) {
        if (state.mayReceive() && !rx.onRewind(origin)) {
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
            if (state.isWritable() && tx.isDrained()) {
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
        if (state.fail(why)) {
            wake.run();
        }
    }

    @Override
    public boolean isDrained() {
        return tx.isDrained();
    }

    @Override
    public void askWhatPeerHasRead() {
        rings.askWhatPeerHasRead();
    }
}
