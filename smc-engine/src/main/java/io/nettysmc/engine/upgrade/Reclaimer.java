package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.Traffic;
import io.nettysmc.engine.stream.RingPath;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * Takes the rings from one loop's idle connections when the budget is short. Until then it costs nothing. Rings that
 * hold unread bytes stay: they are a slow reader's back-pressure, and the bytes would only move to other memory.
 */
final class Reclaimer implements Runnable {
    private static final long IDLE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** How long peers have to report what they have read. A late report serves the next round. */
    private static final long REPORT_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** After a round that freed nothing the next one waits, twice as long each time, up to this. */
    private static final long MAX_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(8);

    private static final Refusal IDLE = new Refusal(
            Reason.RINGS_RELEASED,
            "The connection was idle while ring memory or links were short. New rings follow when there is"
                    + " traffic.");

    private final Loop loop;
    private final Set<Upgrade> open;
    private final Map<Upgrade, Traffic> watched = new HashMap<>();
    private final FaultScope scope = new FaultScope(cause -> endRound());
    private final LoopTimer pauseTimer = new LoopTimer(scope, this::watch);
    private final LoopTimer idleTimer = new LoopTimer(scope, this::askPeers);
    private final LoopTimer reportTimer = new LoopTimer(scope, this::reclaim);
    private final AtomicBoolean requested = new AtomicBoolean();
    private long pause;
    private long lastRoundEnd;

    Reclaimer(Loop loop, Set<Upgrade> open) {
        this.loop = loop;
        this.open = open;
    }

    /** Asks for a round, unless one is under way. Any thread. */
    @Override
    public void run() {
        if (!requested.get() && !requested.getAndSet(true)) {
            try {
                loop.execute(scope, this::watchAfterPause);
            } catch (RejectedExecutionException ignored) {
                // The loop has ended, and its rings are free.
            }
        }
    }

    private void watchAfterPause() {
        long rested = loop.nanoTime() - lastRoundEnd;
        if (rested > MAX_PAUSE_NANOS) {
            pause = 0; // This is another shortage.
        }
        if (pause > 0 && rested < pause) {
            loop.schedule(pauseTimer, pause - rested);
        } else {
            watch();
        }
    }

    private void watch() {
        open.stream().filter(Reclaimer::mayLoseRings).forEach(each -> watched.put(each, each.connection.traffic()));
        if (watched.isEmpty()) {
            requested.set(false);
        } else {
            loop.schedule(idleTimer, IDLE_NANOS - REPORT_NANOS);
        }
    }

    private static boolean mayLoseRings(Upgrade upgrade) {
        return upgrade.isUpgraded() && !upgrade.isRequired();
    }

    private void askPeers() {
        forEachIdle(RingPath::askWhatPeerHasRead);
        loop.schedule(reportTimer, REPORT_NANOS);
    }

    private void reclaim() {
        lastRoundEnd = loop.nanoTime();
        pause = Math.min(Math.max(2 * pause, IDLE_NANOS), MAX_PAUSE_NANOS);
        forEachIdle(ringPath -> {
            if (ringPath.areRingsEmpty()) {
                pause = 0;
                ringPath.leaveRings(IDLE);
            }
        });
        endRound();
    }

    private void forEachIdle(Consumer<RingPath> action) {
        watched.forEach((upgrade, before) -> {
            // One that has left this loop may be in use on another.
            if (open.contains(upgrade)
                    && mayLoseRings(upgrade)
                    && upgrade.connection.traffic().equals(before)) {
                action.accept(upgrade.connection.ringPath());
            }
        });
    }

    private void endRound() {
        watched.clear();
        requested.set(false);
    }
}
