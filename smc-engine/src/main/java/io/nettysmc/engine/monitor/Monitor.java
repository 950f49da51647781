package io.nettysmc.engine.monitor;

import io.nettysmc.engine.settings.SettingValues;
import io.nettysmc.engine.status.Log;
import io.nettysmc.engine.status.StreamPath;
import io.nettysmc.engine.status.Totals;
import io.nettysmc.engine.upgrade.ProcessBudget;
import io.nettysmc.engine.upgrade.UpgradeHost;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The loops of a process, and its kill switch. A {@link StatusServer} runs while there is a loop, so that a program
 * which has shut its groups down is left with no thread or descriptor. Any thread.
 */
public final class Monitor {
    final ProcessBudget budget;
    private final Totals totals;

    /** Commands run at once. This keeps two from leaving some loops on and others off. */
    private final Object switching = new Object();

    /** Each loop, with its group's settings. This object's lock guards it, and the fields below. */
    private final Map<UpgradeHost, SettingValues> loops = new LinkedHashMap<>();

    private @Nullable StatusServer server;
    private boolean keptRunning;
    private boolean switchedOff;

    public Monitor(Totals totals, ProcessBudget budget) {
        this.totals = totals;
        this.budget = budget;
    }

    Totals totals() {
        return totals;
    }

    /** Serves from now on, with or without a loop, as the agent needs. It leaves the start of JMX to the program. */
    public synchronized void keepRunning() {
        keptRunning = true;
        startServer();
    }

    /** Takes in a new loop, of a group with these settings. */
    public synchronized void add(UpgradeHost loop, SettingValues values) {
        loop.setSwitchedOff(switchedOff);
        startServer();
        loops.put(loop, values);
    }

    private void startServer() {
        if (server == null) {
            server = StatusServer.start(this, /* mayStartJmx= */ !keptRunning);
        }
    }

    public void remove(UpgradeHost loop) {
        stopServerIf(() -> loops.remove(loop) != null && loops.isEmpty() && !keptRunning);
    }

    /** The process is ending. A JVM delays its exit by 300 ms for a thread that is in a system call. */
    public void onExit() {
        stopServerIf(() -> true);
    }

    /** Decides under the lock, and waits for the server's thread without it. */
    private void stopServerIf(BooleanSupplier unwanted) {
        StatusServer ended = null;
        synchronized (this) {
            if (unwanted.getAsBoolean()) {
                ended = server;
                server = null;
            }
        }
        if (ended != null) {
            ended.stop();
        }
    }

    synchronized Map<UpgradeHost, SettingValues> loops() {
        return new LinkedHashMap<>(loops);
    }

    /** The connections on a fabric that require one, or those that do not. */
    long countOnFabric(boolean required) {
        return loops().keySet().stream()
                .flatMap(loop -> loop.connections().stream())
                .filter(each -> each.required() == required && each.status().path() != StreamPath.TCP)
                .count();
    }

    synchronized boolean isSwitchedOff() {
        return switchedOff;
    }

    void setSwitchedOff(boolean off) {
        synchronized (switching) {
            synchronized (this) {
                switchedOff = off;
            }
            loops().keySet().forEach(loop -> loop.setSwitchedOff(off));
        }
        // This comes last, since a log can block.
        Log.info(off ? "The kill switch is thrown: connections return to TCP." : "Upgrades are allowed again.");
    }
}
