package io.nettysmc.engine;

import io.nettysmc.engine.connection.Workspace;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.Selector;
import io.nettysmc.engine.rdma.RdmaFabric;
import io.nettysmc.engine.rdma.RdmaSettings;
import io.nettysmc.engine.shm.ShmFabric;
import io.nettysmc.engine.upgrade.Budget;
import io.nettysmc.engine.upgrade.UpgradeHost;
import java.util.List;
import java.util.concurrent.Executor;

/** The parts of the engine that one event loop has, put together. */
public final class Engine {
    private final Loop loop;
    private final Workspace workspace;
    private final UpgradeHost upgrades;

    public Engine(Selector selector, Executor executor, Budget budget, RdmaSettings rdma) {
        loop = new Loop(selector, executor, System::nanoTime);
        workspace = new Workspace(loop);
        upgrades =
                new UpgradeHost(loop, budget, List.of(new ShmFabric(loop, budget), new RdmaFabric(loop, budget, rdma)));
        loop.counters().publish();
    }

    public Loop loop() {
        return loop;
    }

    public Workspace workspace() {
        return workspace;
    }

    public UpgradeHost upgrades() {
        return upgrades;
    }

    /** Whether it needs the loop to run even if no channel is registered. */
    public boolean isBusy() {
        return workspace.isDraining() || upgrades.isBusy();
    }

    /** Frees everything. The channels have been closed. */
    public void close() {
        workspace.close();
        upgrades.close();
        loop.counters().retire();
    }
}
