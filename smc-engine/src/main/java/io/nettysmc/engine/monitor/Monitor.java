package io.nettysmc.engine.monitor;

import io.nettysmc.engine.settings.Mode;
import io.nettysmc.engine.settings.Policy;
import io.nettysmc.engine.settings.ProcessSettings;
import io.nettysmc.engine.settings.SettingValues;
import io.nettysmc.engine.settings.Settings;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.StreamPath;
import io.nettysmc.engine.status.Totals;
import io.nettysmc.engine.upgrade.Budget;
import io.nettysmc.engine.upgrade.ProcessBudget;
import io.nettysmc.engine.upgrade.UpgradeHost;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The loops of a process, and what steers them. Its threads run while there is a loop, so that a program which has shut
 * its groups down is left with no thread or descriptor. Under the agent they run for good. Any thread.
 */
public final class Monitor {
    private static final String SET_OFF = "The setting upgrade is off, for each channel that has no UPGRADE of its own."
            + " Without a settingsFile, only a restart undoes that.";

    final ProcessBudget budget;
    final Totals totals;
    final Controls controls = new Controls(policy -> loops().keySet().forEach(loop -> loop.setPolicy(policy)));

    /** Each loop, with its group's settings. This object's lock guards it, and changes of the fields below. */
    private final Map<UpgradeHost, SettingValues> loops = new LinkedHashMap<>();

    /** The groups that are reported even while they have no loop. */
    private final Map<Budget, SettingValues> keptGroups = new LinkedHashMap<>();

    private @Nullable StatusServer server;
    private @Nullable SettingsWatch watch;
    private volatile @Nullable AgentState agent;
    private volatile boolean unrestricted;
    private boolean keptRunning;
    private boolean exiting;

    public Monitor(Totals totals, ProcessBudget budget) {
        this.totals = totals;
        this.budget = budget;
    }

    /** Makes this the agent's copy of the engine, which leaves the start of JMX to the program. */
    public void setAgent(AgentState state) {
        agent = state;
    }

    /** Serves from now on, with or without a loop. */
    public synchronized void keepRunning() {
        keptRunning = true;
        startThreads();
    }

    /** Reports a group from now on, with or without a loop. */
    public synchronized void keepGroup(Budget group, SettingValues values) {
        keptGroups.put(group, values);
    }

    /** Puts the process's settings in force, and watches their file if they name one. */
    public void follow(ProcessSettings settings) {
        if (!unrestricted) {
            controls.setSettings(settings);
        }
        synchronized (this) {
            if (keptRunning || !loops.isEmpty()) {
                startThreads();
            }
        }
    }

    /** For the doctor, which tests a host with the settings of a service that may still be turned off. */
    public void ignorePolicy() {
        unrestricted = true;
    }

    /** Which connections may move now. */
    public Policy policy() {
        return controls.policy();
    }

    /** As {@link #policy}, whatever the kill switch says. */
    public Policy policyOfSettings() {
        return controls.settings().policy();
    }

    /** They read the counts that the loops keep anyway. */
    public List<Meter> meters() {
        return Meters.of(this);
    }

    /** Takes in a new loop, of a group with these settings. */
    public synchronized void add(UpgradeHost loop, SettingValues values) {
        loop.setPolicy(controls.policy());
        startThreads();
        loops.put(loop, values);
    }

    private void startThreads() {
        if (server == null && !exiting) {
            server = StatusServer.start(this, /* mayStartJmx= */ agent == null);
        }
        if (watch == null && !exiting && controls.settings().file() != null) {
            watch = SettingsWatch.start(controls);
        }
    }

    public void remove(UpgradeHost loop) {
        stopThreadsIf(() -> loops.remove(loop) != null && loops.isEmpty() && !keptRunning);
    }

    /** The process is ending. A JVM delays its exit by 300 ms for a thread that is in a system call. */
    public void onExit() {
        stopThreadsIf(() -> exiting = true);
    }

    /** Decides under the lock, and waits for the server's thread without it. */
    private void stopThreadsIf(BooleanSupplier unwanted) {
        StatusServer ended;
        synchronized (this) {
            if (!unwanted.getAsBoolean()) {
                return;
            }
            ended = server;
            server = null;
            if (watch != null) {
                watch.stop();
                watch = null;
            }
        }
        if (ended != null) {
            ended.stop();
        }
    }

    synchronized Map<UpgradeHost, SettingValues> loops() {
        return new LinkedHashMap<>(loops);
    }

    /** The budget of each group, with its settings. */
    synchronized Map<Budget, SettingValues> groups() {
        Map<Budget, SettingValues> groups = new LinkedHashMap<>(keptGroups);
        loops.forEach((loop, values) -> groups.putIfAbsent(loop.budget(), values));
        return groups;
    }

    /** Null in the channel's copy of the engine. */
    @Nullable
    AgentState agent() {
        return agent;
    }

    void updateTotals() {
        AgentState state = agent;
        if (state != null) {
            state.updateTotals();
        }
    }

    /** Why no connection may move, as a sentence, or null. */
    @Nullable
    String whyOff() {
        String settings = whySettingsAreOff();
        return settings != null ? settings : sentenceOf(controls.policy());
    }

    /** As {@link #whyOff}, whatever the kill switch says. */
    @Nullable
    String whySettingsAreOff() {
        AgentState state = agent;
        String agents = state == null ? null : state.whyOff();
        if (agents != null) {
            return agents;
        }
        boolean setOff = state == null && controls.settings().values().get(Settings.UPGRADE) == Mode.OFF;
        return setOff ? SET_OFF : sentenceOf(policyOfSettings());
    }

    private static @Nullable String sentenceOf(Policy policy) {
        Refusal why = policy.whyOff();
        return why == null ? null : why.sentence();
    }

    /** The connections on a fabric that require one, or those that do not. */
    long countOnFabric(boolean required) {
        return loops().keySet().stream()
                .flatMap(loop -> loop.connections().stream())
                .filter(each -> each.required() == required && each.status().path() != StreamPath.TCP)
                .count();
    }
}
