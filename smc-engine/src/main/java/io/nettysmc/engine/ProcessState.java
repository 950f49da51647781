package io.nettysmc.engine;

import io.nettysmc.engine.monitor.Monitor;
import io.nettysmc.engine.rdma.RdmaHost;
import io.nettysmc.engine.settings.DefaultBudget;
import io.nettysmc.engine.status.Totals;
import io.nettysmc.engine.upgrade.ProcessBudget;

/** What all the groups of a process share. The layers below are handed their parts of it. Any thread. */
public final class ProcessState {
    public static final ProcessState CURRENT = new ProcessState();

    public final Totals totals = new Totals();
    public final ProcessBudget budget = new ProcessBudget(DefaultBudget.MAPPINGS);
    public final Monitor monitor = new Monitor(totals, budget);
    final RdmaHost rdma = RdmaHost.withRealAdapters();

    private ProcessState() {}
}
