package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.settings.Policy;
import io.nettysmc.engine.status.Log;
import io.nettysmc.engine.status.StreamPath;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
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

    volatile Policy policy = Policy.OPEN;

    /** Creates a host that prefers {@code pairings} in their order. */
    public UpgradeHost(Loop loop, Budget budget, List<Pairing<?>> pairings, LongSupplier wallClock) {
        this.wallClock = wallClock;
        this.loop = loop;
        this.budget = budget;
        this.reclaimer = new Reclaimer(loop, open);
        this.pairings = pairings;
        Log.prepare();
        budget.process.add(this);
    }

    public Budget budget() {
        return budget;
    }

    /** Any thread. It does not wait for the loop. */
    public List<ConnectionView> connections() {
        return open.stream().map(Upgrade::view).toList();
    }

    /** Any thread. Connections follow at the loop's next turn. */
    public void setPolicy(Policy next) {
        policy = next;
        tellConnections(Upgrade::onPolicy);
    }

    /** Any thread. */
    void giveBackDescriptors() {
        tellConnections(Upgrade::giveBackDescriptors);
        execute(() -> pairings.forEach(pairing -> pairing.fabric().reviewIdleLinks()));
    }

    private void tellConnections(Consumer<Upgrade> news) {
        if (!open.isEmpty()) {
            execute(() -> open.forEach(upgrade -> loop.run(upgrade.scope, () -> news.accept(upgrade))));
        }
    }

    private void execute(Runnable task) {
        try {
            loop.execute(FaultScope.ofRepeatedWork(), task);
        } catch (RejectedExecutionException ignored) {
            // The loop has ended, and its connections and links with it.
        }
    }

    Fabric<?> fabric(StreamPath path) {
        for (Pairing<?> pairing : pairings) {
            if (pairing.fabric().path() == path) {
                return pairing.fabric();
            }
        }
        throw new IllegalArgumentException("No fabric for " + path);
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
        pairings.forEach(pairing -> loop.run(FaultScope.ofRepeatedWork(), pairing.fabric()::close));
        budget.process.remove(this);
    }
}
