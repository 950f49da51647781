package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.Owner;
import io.nettysmc.engine.status.Log;
import io.nettysmc.engine.status.StreamPath;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.LongSupplier;

/** What the upgrades of one loop share. */
public final class UpgradeHost {
    final Loop loop;
    final Budget budget;
    final Reclaimer reclaimer;
    final List<Pairing<?>> pairings;

    /** Milliseconds since the epoch. */
    final LongSupplier wallClock;

    /** The connections on this loop. Any thread may look at them. */
    final Set<Upgrade> open = ConcurrentHashMap.newKeySet();

    /** Whether the kill switch is thrown. */
    volatile boolean switchedOff;

    /** Creates a host that prefers {@code pairings} in their order. */
    public UpgradeHost(Loop loop, Budget budget, List<Pairing<?>> pairings, LongSupplier wallClock) {
        this.wallClock = wallClock;
        this.loop = loop;
        this.budget = budget;
        this.reclaimer = new Reclaimer(loop);
        this.pairings = pairings;
        budget.join(reclaimer);
        Log.prepare();
    }

    public Budget budget() {
        return budget;
    }

    /** Any thread. It does not wait for the loop. */
    public List<ConnectionView> connections() {
        return open.stream().map(Upgrade::view).toList();
    }

    /** Throws the kill switch, or takes it back. Any thread. Connections follow at the loop's next turn. */
    public void setSwitchedOff(boolean off) {
        if (off == switchedOff) {
            return;
        }
        switchedOff = off;
        try {
            if (!open.isEmpty()) {
                loop.execute(Owner.ofRepeatedWork(), this::applySwitch);
            }
        } catch (RejectedExecutionException ignored) {
            // The loop has ended, and its connections with it.
        }
    }

    private void applySwitch() {
        open.forEach(upgrade -> loop.run(upgrade.owner(), upgrade::onKillSwitch));
    }

    Fabric<?> fabric(StreamPath path) {
        return pairings.stream()
                .map(Pairing::fabric)
                .filter(fabric -> fabric.path() == path)
                .findFirst()
                .orElseThrow();
    }

    public boolean isBusy() {
        for (int i = 0; i < pairings.size(); i++) {
            if (pairings.get(i).fabric().isBusy()) {
                return true;
            }
        }
        return false;
    }

    public void close() {
        pairings.forEach(pairing -> loop.run(Owner.ofRepeatedWork(), pairing.fabric()::close));
        budget.leave(reclaimer);
    }
}
