package io.nettysmc.engine.simulation;

import io.nettysmc.engine.ring.Conduit;
import io.nettysmc.engine.ring.Snapshot;

/** A copy of a {@link Snapshot}. */
record Cdc(long produced, long producer, long consumer, int flags, long base, long origin) {
    static final Cdc NONE = new Cdc(0, 0, 0, 0, 0, 0);

    static Cdc of(Snapshot snapshot) {
        return new Cdc(
                snapshot.produced(),
                snapshot.producer(),
                snapshot.consumer(),
                snapshot.flags(),
                snapshot.base(),
                snapshot.origin());
    }

    boolean isFinal() {
        return (flags & Snapshot.FINAL) != 0;
    }

    void report(Conduit.Listener listener, int extraFlags) {
        listener.onCdc(producer, consumer, flags | extraFlags, base);
    }

    @Override
    public String toString() {
        return String.format("CDC(producer %x, consumer %x, flags %x, base %d)", producer, consumer, flags, base);
    }
}
