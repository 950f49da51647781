package io.nettysmc.engine.simulation;

import io.nettysmc.engine.loop.Loops;
import io.nettysmc.engine.rendezvous.Endpoints;
import io.nettysmc.engine.settings.Limits;
import io.nettysmc.engine.settings.Mode;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.upgrade.Budget;
import io.nettysmc.engine.upgrade.Pairing;
import io.nettysmc.engine.upgrade.Upgrade;
import io.nettysmc.engine.upgrade.UpgradeHost;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** The real {@link Upgrade}s of one machine, over one real fabric. */
final class Upgrades {
    static final long HANDSHAKE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final int RING = Limits.MIN_RING_SIZE;
    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(3);
    private static final Limits LIMITS =
            new Limits(1 << 24, 1 << 24, RING, 4 * RING, 4 * RING, 16, 16, 16, HANDSHAKE_NANOS, IDLE_NANOS);

    private final Machine machine;
    private final Budget budget = new Budget(LIMITS);
    private final UpgradeHost upgradeHost;
    private final Map<Host, Upgrade> upgrades = new HashMap<>();

    Upgrades(World world, Machine machine, Function<Budget, Pairing<?>> pairing) {
        this.machine = machine;
        upgradeHost = new UpgradeHost(
                machine.loop, budget, List.of(pairing.apply(budget)), () -> TimeUnit.NANOSECONDS.toMillis(world.now()));
    }

    void start(Host host, Endpoints ends) {
        Upgrade upgrade = new Upgrade(host.connection, null);
        upgrades.put(host, upgrade);
        host.onClosing = upgrade::stop;
        host.connection.settings().mode = host.ringsOnly ? Mode.REQUIRED : Mode.AUTO;
        upgrade.start(upgradeHost, ends);
    }

    Upgrade of(Host host) {
        return upgrades.get(host);
    }

    /** Takes the connection off its loop and puts it back, as a channel's deregistration and registration do. */
    void changeLoops(Host host) {
        of(host).suspend(() -> {
            if (!host.application.closed && !host.detached && !machine.dead) {
                host.connection.exit();
                host.detached = true;
                machine.loop.execute(Loops.NOBODY, () -> comeBack(host));
            }
        });
    }

    private void comeBack(Host host) {
        if (machine.dead) {
            return;
        }
        host.detached = false;
        if (host.application.closed) {
            return; // It left the loop in a call of the application's, which went on to close it.
        }
        try {
            host.connection.enter(machine.streams);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        // Once the descriptor has been passed, the application stands for a successor that has no engine.
        if (!host.passing.returnedToPlain) {
            of(host).start(upgradeHost, of(host).endpoints());
        }
        host.connection.wake();
    }

    /** Closes the links, as the end of the process or of the loop does. */
    void closeLinks() {
        upgradeHost.close();
    }

    boolean hasLinks() {
        return upgradeHost.isBusy();
    }

    void checkBudgetIsWhole() {
        try {
            budget.takeMemory(this, LIMITS.memoryBudget());
            for (int i = 0; i < LIMITS.maxLinks(); i++) {
                budget.takeLink(this);
            }
        } catch (Refusal e) {
            throw new AssertionError(machine + " leaks a part of its budget: " + e.reason(), e);
        }
    }
}
