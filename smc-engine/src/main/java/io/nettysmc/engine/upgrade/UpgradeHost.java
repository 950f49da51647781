package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.connection.SocketSettings;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.Route;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the upgrades of one loop share. */
public final class UpgradeHost {
    private static final Refusal NO_FABRIC = new Refusal(
            Reason.NO_FABRIC,
            "No allowed fabric reaches the peer. Shared memory needs one network namespace, and RDMA a RoCE v2 port"
                    + " on the peer's subnet.");

    final Loop loop;
    final Budget budget;
    final Reclaimer reclaimer;

    private final List<Fabric> fabrics;

    /** Creates a host that prefers {@code fabrics} in their order. */
    public UpgradeHost(Loop loop, Budget budget, List<Fabric> fabrics) {
        this.loop = loop;
        this.budget = budget;
        this.reclaimer = new Reclaimer(loop);
        this.fabrics = fabrics;
        budget.join(reclaimer);
        Journal.prepareToLog();
    }

    Negotiator negotiator(Upgrade upgrade, @Nullable Negotiator previous) throws IOException {
        SocketSettings settings = upgrade.connection().settings();
        for (Fabric fabric : fabrics) {
            boolean allowed = fabric.route() == Route.RDMA ? settings.rdma : settings.sharedMemory;
            Negotiator negotiator = allowed ? fabric.negotiator(upgrade, previous) : null;
            if (negotiator != null) {
                return negotiator;
            }
        }
        throw NO_FABRIC;
    }

    public boolean isBusy() {
        for (int i = 0; i < fabrics.size(); i++) {
            if (fabrics.get(i).isBusy()) {
                return true;
            }
        }
        return false;
    }

    public void close() {
        fabrics.forEach(Fabric::close);
        budget.leave(reclaimer);
    }
}
