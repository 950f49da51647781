package io.nettysmc.engine.stream;

import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.ring.Cork;
import io.nettysmc.engine.ring.Rings;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Counter;
import java.util.concurrent.TimeUnit;

/** Holds one connection's small writes back from its ring, as {@link Cork} decides, and ends the holding. */
final class Corking {
    /** The longest that TCP_CORK holds bytes back, as in Linux. */
    private static final long CORK_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    /** A handler that flushes in a loop keeps the event loop from polling, so every so many held flushes poll. */
    private static final int FLUSHES_PER_POLL = 16;

    private final SocketSettings settings;
    private final LoopTimer timer;
    private boolean expired;
    private int heldFlushes;

    Corking(SocketSettings settings, FaultScope scope, Runnable wake) {
        this.settings = settings;
        this.timer = new LoopTimer(scope, () -> {
            expired = true;
            wake.run();
        });
    }

    boolean mayHold(Rings rings) {
        return rings.tx.unconfirmed() > 0 || settings.corked;
    }

    /** Holds {@code pending} bytes back if they should wait for more, and returns whether it did. A wake-up follows. */
    boolean tryHold(Rings rings, long pending, StreamContext context) {
        boolean inFlight = rings.tx.unconfirmed() > 0;
        boolean corked = settings.corked && !expired;
        if (!inFlight && !corked) {
            return false;
        }
        if (inFlight && ++heldFlushes % FLUSHES_PER_POLL == 0) {
            rings.poll();
            inFlight = rings.tx.unconfirmed() > 0;
        }
        switch (Cork.judge(pending, rings.conduit().sndbuf().size(), inFlight, settings.autocorkSize, corked)) {
            case AUTOCORK -> {
                context.counters.increment(Counter.AUTOCORKED_FLUSHES);
                rings.awaitProgress();
            }
            case CORK -> {
                if (!timer.isScheduled()) {
                    context.loop.schedule(timer, CORK_NANOS);
                }
            }
            case SEND -> {
                return false;
            }
        }
        return true;
    }

    /** Once the cork has expired, it holds again only after a {@code whole} write, since the rest has waited too. */
    void onWritten(boolean whole) {
        expired &= !whole;
    }

    void cancel() {
        timer.cancel();
    }
}
