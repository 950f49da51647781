package io.nettysmc.engine.monitor;

import io.nettysmc.engine.settings.Policy;
import io.nettysmc.engine.settings.ProcessSettings;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes one {@link Policy} of all that steers a process: its settings, its kill switch, and a comparison. A comparison
 * stands in for the switch and never changes it. Any thread. The lock keeps two commands from leaving some loops on and
 * others off, and no query takes it.
 */
final class Controls {
    private static final Refusal COMPARING =
            new Refusal(Reason.DISABLED, "The command compare has turned the fabrics off for a few seconds.");

    private final Consumer<Policy> loops;
    private volatile ProcessSettings settings = ProcessSettings.DEFAULTS;
    private volatile boolean switchedOff;
    private volatile Policy policy = Policy.OPEN;
    private @Nullable Comparison comparison;
    private boolean offForComparison;

    Controls(Consumer<Policy> loops) {
        this.loops = loops;
    }

    Policy policy() {
        return policy;
    }

    ProcessSettings settings() {
        return settings;
    }

    boolean isSwitchedOff() {
        return switchedOff;
    }

    synchronized void setSettings(ProcessSettings next) {
        settings = next;
        publish();
    }

    /** It ends a comparison. */
    synchronized void setSwitchedOff(boolean off) {
        switchedOff = off;
        comparison = null;
        publish();
    }

    /** Returns false if another is under way. */
    synchronized boolean tryBegin(Comparison next) {
        if (comparison == null) {
            comparison = next;
            offForComparison = switchedOff;
        }
        return comparison == next;
    }

    /** Returns false if the switch has ended that comparison. */
    synchronized boolean tryTurn(Comparison running, boolean off) {
        if (comparison == running) {
            offForComparison = off;
            publish();
        }
        return comparison == running;
    }

    synchronized void end(Comparison running) {
        if (comparison == running) {
            comparison = null;
            publish();
        }
    }

    private void publish() {
        Policy next = settings.policy();
        if (comparison == null ? switchedOff : offForComparison) {
            next = next.turnedOff(comparison == null ? Policy.KILL_SWITCH : COMPARING);
        }
        if (!next.equals(policy)) {
            policy = next;
            loops.accept(next);
        }
    }
}
