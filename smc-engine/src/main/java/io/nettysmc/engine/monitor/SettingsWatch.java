package io.nettysmc.engine.monitor;

import io.nettysmc.engine.linux.DaemonThreads;
import io.nettysmc.engine.linux.Pause;
import io.nettysmc.engine.settings.ProcessSettings;
import io.nettysmc.engine.settings.SettingSources;
import io.nettysmc.engine.status.Log;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * The thread that reads the settings file every second. It does nothing else, so a file system that hangs holds up
 * neither a loop nor the kill switch.
 */
final class SettingsWatch {
    private static final Pause INTERVAL = new Pause(TimeUnit.SECONDS.toNanos(1));

    private final Controls controls;
    private final Thread thread = new DaemonThreads("smc-settings").newThread(this::run);
    private volatile boolean stopped;

    private SettingsWatch(Controls controls) {
        this.controls = controls;
    }

    static SettingsWatch start(Controls controls) {
        SettingsWatch watch = new SettingsWatch(controls);
        watch.thread.start();
        return watch;
    }

    void stop() {
        stopped = true;
        LockSupport.unpark(thread);
    }

    private void run() {
        ProcessSettings told = ProcessSettings.DEFAULTS;
        while (!stopped) {
            try {
                ProcessSettings now = readOrKeep();
                controls.setSettings(now);
                tell(told, now);
                told = now;
            } catch (OutOfMemoryError ignored) {
                // The next round does the same.
            }
            Thread.interrupted(); // A program may interrupt every thread, which would end each sleep at once.
            INTERVAL.take();
        }
    }

    private ProcessSettings readOrKeep() {
        ProcessSettings last = controls.settings();
        try {
            ProcessSettings read = SettingSources.readAll();
            // Some programs replace all their system properties, which must not turn a fleet back on.
            return read.file() == null ? last : read;
        } catch (IllegalArgumentException e) {
            return new ProcessSettings(last.values(), last.policy(), Log.describe(e), last.awaitingRestart());
        }
    }

    private static void tell(ProcessSettings before, ProcessSettings now) {
        String file = "The settings file " + now.file();
        if (now.problem() != null && !now.problem().equals(before.problem())) {
            Log.warn(file + " is refused, and changes nothing: " + now.problem());
        }
        if (!now.policy().equals(before.policy())) {
            Log.info(file + " decides that upgrades are "
                    + (now.policy().whyOff() == null ? "allowed, within its rules." : "off."));
        }
        if (!now.awaitingRestart().isEmpty() && !now.awaitingRestart().equals(before.awaitingRestart())) {
            Log.info(file + " changes " + now.awaitingRestart() + ", which only a restart reads.");
        }
    }
}
