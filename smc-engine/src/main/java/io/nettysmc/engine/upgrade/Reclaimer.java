package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.Traffic;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** Takes the rings from one loop's idle connections when the budget is short. Until then it costs nothing. */
final class Reclaimer {
    private static final long IDLE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final Refusal IDLE = new Refusal(
            Reason.RINGS_RELEASED,
            "The connection was idle while ring memory was short. New rings follow when there is traffic.");

    private final Loop loop;
    private final Set<Upgrade> upgraded = new HashSet<>();
    private final Map<Upgrade, Traffic> watched = new HashMap<>();
    private final LoopTimer timer = new LoopTimer(this::reclaim);
    private final AtomicBoolean requested = new AtomicBoolean();

    Reclaimer(Loop loop) {
        this.loop = loop;
    }

    void add(Upgrade upgrade) {
        upgraded.add(upgrade);
    }

    void remove(Upgrade upgrade) {
        upgraded.remove(upgrade);
        watched.remove(upgrade);
    }

    /** Any thread. */
    void request() {
        if (!requested.getAndSet(true)) {
            try {
                loop.execute(this::watch);
            } catch (RejectedExecutionException ignored) {
                // The loop has ended, and its rings are free.
            }
        }
    }

    private void watch() {
        upgraded.forEach(upgrade -> watched.put(upgrade, upgrade.connection().traffic()));
        if (watched.isEmpty()) {
            requested.set(false);
        } else {
            loop.schedule(timer, IDLE_NANOS);
        }
    }

    private void reclaim() {
        watched.forEach((upgrade, before) -> {
            if (upgrade.connection().traffic().equals(before)) {
                upgrade.connection().leaveRings(IDLE);
            }
        });
        watched.clear();
        requested.set(false);
    }
}
