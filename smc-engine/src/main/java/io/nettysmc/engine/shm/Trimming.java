package io.nettysmc.engine.shm;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.ring.Conduit;
import java.util.concurrent.TimeUnit;

/**
 * Gives back the pages of a ring that has carried a burst and is idle since. Only the writer can, and only once the
 * reader has drained the ring: nobody else touches it then. The first page stays, which is all that small messages use.
 */
final class Trimming {
    private static final int KEPT_BYTES = 4096;
    private static final long INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final Loop loop;
    private final Memory sndbuf;
    private final Conduit.Listener rings;
    private final LoopTimer timer;
    private boolean sent;

    Trimming(Loop loop, FaultScope scope, Memory sndbuf, Conduit.Listener rings) {
        this.loop = loop;
        this.sndbuf = sndbuf;
        this.rings = rings;
        this.timer = new LoopTimer(scope, this::check);
    }

    /** Bytes have been sent, which end {@code extent} after the place where the ring last started again. */
    void onSent(long extent) {
        if (extent > KEPT_BYTES) {
            sent = true;
            if (!timer.isScheduled()) {
                loop.schedule(timer, INTERVAL_NANOS);
            }
        }
    }

    private void check() {
        if (!sent && rings.isDrained()) {
            sndbuf.discardFrom(KEPT_BYTES);
            return;
        }
        sent = false;
        loop.schedule(timer, INTERVAL_NANOS);
        rings.askWhatPeerHasRead();
    }

    void cancel() {
        timer.cancel();
    }
}
