package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.status.StreamPath;
import java.util.List;
import java.util.function.LongSupplier;

/** What the upgrades of one loop share. */
public final class UpgradeHost {
    final Loop loop;
    final Budget budget;
    final Reclaimer reclaimer;
    final List<Pairing<?>> pairings;

    /** Milliseconds since the epoch. */
    final LongSupplier wallClock;

    /** Creates a host that prefers {@code pairings} in their order. */
    public UpgradeHost(Loop loop, Budget budget, List<Pairing<?>> pairings, LongSupplier wallClock) {
        this.wallClock = wallClock;
        this.loop = loop;
        this.budget = budget;
        this.reclaimer = new Reclaimer(loop);
        this.pairings = pairings;
        budget.join(reclaimer);
        StatusReporter.prepareToLog();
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
        pairings.forEach(pairing -> pairing.fabric().close());
        budget.leave(reclaimer);
    }
}
