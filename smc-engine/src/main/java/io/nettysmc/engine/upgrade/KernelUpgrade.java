package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.rendezvous.Endpoints;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.stream.Connection;
import java.util.function.BooleanSupplier;

/** The {@link Upgrade} of a connection that is left to the kernel before and between its attempts to move. */
public final class KernelUpgrade {
    static final Refusal BYPASSED = new Refusal(
            Reason.DISABLED, "Native code reads or writes the socket, so the place in its stream is unknown.");

    private final Upgrade upgrade;

    /** The traffic that the upgrade has yet to be told of. */
    private long traffic;

    /**
     * {@code knowsOffsets} is asked before each attempt, since the kernel may have been called with nobody counting.
     */
    public KernelUpgrade(Upgrade upgrade, Budget budget, Endpoints ends, BooleanSupplier knowsOffsets) {
        this.upgrade = upgrade;
        upgrade.knowsOffsets = knowsOffsets;
        upgrade.threshold.learnFrom(budget.lifetimesOf(ends));
    }

    /** How much traffic a read or write of so many bytes counts as. */
    public static long trafficOf(long bytes) {
        return Math.max(bytes, Lifetimes.MIN_TRANSFER);
    }

    public void addTraffic(long more) {
        traffic += more;
    }

    /** Whether an attempt would follow if it started now. */
    public boolean isDue() {
        return !upgrade.hasObstacle()
                && upgrade.threshold.isPassedBy(traffic)
                && upgrade.retries.isDue(System.currentTimeMillis());
    }

    /** The upgrade has started, on a loop. */
    public void onStarted() {
        if (traffic > 0) {
            upgrade.onTcpTraffic(traffic);
            traffic = 0;
        }
    }

    /** Whether the kernel holds the whole stream and all its errors, and no attempt is under way. On the loop. */
    public boolean isIdle() {
        Connection connection = upgrade.connection;
        return upgrade.awaitsTraffic()
                && connection.tcpPath().isAllPlain()
                && connection.failure() == null
                && !connection.reader().isEnding();
    }

    /** The connection has been closed while it was on no loop. */
    public void onClosed() {
        upgrade.threshold.onClosed();
    }
}
