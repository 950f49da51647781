package io.nettysmc.agent.emulation;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.ProcessState;
import io.nettysmc.engine.SmcEngine;
import io.nettysmc.engine.monitor.Meter;
import io.nettysmc.engine.monitor.Monitor;
import io.nettysmc.engine.settings.Limits;
import io.nettysmc.engine.settings.Mode;
import io.nettysmc.engine.settings.ProcessSettings;
import io.nettysmc.engine.settings.SettingSources;
import io.nettysmc.engine.settings.SettingValues;
import io.nettysmc.engine.settings.Settings;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.shared.SharedLoops;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Log;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The process's one engine. Its settings are read for the program's first socket channel, and its native library is
 * loaded for Netty's first. Both use parts of the JDK that {@code main} may configure, and other programs pay nothing.
 * Any thread.
 */
public final class Engine {
    private static final String SET_OFF =
            "The setting upgrade is off. Without a settingsFile, only a restart undoes that.";

    // The class's monitor guards all changes.
    private static final List<String> FLAGS = new CopyOnWriteArrayList<>();
    private static volatile State state = State.OFF;
    private static volatile @Nullable SettingValues values;
    private static volatile @Nullable SmcEngine engine;
    private static volatile @Nullable SharedLoops loops;
    private static volatile String whyOff = "The agent is starting.";
    private static boolean answering;
    private static boolean exiting;

    private enum State {
        /** The settings are yet to be read. */
        UNREAD,
        /** They are good, and the engine is yet to be loaded. */
        READ,
        RUNNING,
        /** The agent is not yet installed, or the settings say {@code upgrade=off}. A later flag may end either. */
        OFF,
        /** A setting is bad, or the engine cannot load. */
        FAILED
    }

    private Engine() {}

    /** Another agent may have used sockets since the flag before, so the settings are read anew. */
    public static synchronized void addArguments(String arguments) {
        FLAGS.add(arguments);
        if (state != State.FAILED) {
            state = State.UNREAD;
        }
    }

    /** Whether a setting is bad, or the engine could not load. It reads the settings if nothing has yet. */
    public static boolean hasFailed() {
        settings();
        return state == State.FAILED;
    }

    /** The hooks could not be placed, which the caller reports. */
    public static synchronized void onInstallFailed(Throwable cause) {
        whyOff = "The agent could not place its hooks: " + Log.describe(cause);
    }

    /** See {@link AgentStatus#whyOff}. It leaves settings that are unread open to changes by {@code main}. */
    static @Nullable String whyOff() {
        if (state != State.UNREAD) {
            return state == State.OFF || state == State.FAILED ? whyOff : null;
        }
        try {
            return followSettings().get(Settings.UPGRADE) == Mode.OFF ? SET_OFF : null;
        } catch (IllegalArgumentException e) {
            return whyFailed(e);
        }
    }

    private static String whyFailed(Throwable cause) {
        return "The agent does nothing until a restart: " + Log.describe(cause);
    }

    /** Has the status command answered from now on, if the native library loads. */
    static synchronized void startAnswering() {
        try {
            if (!answering && !exiting) {
                SmcEngine.load(new Messages(false));
                answer();
            }
        } catch (RuntimeException | LinkageError ignored) {
            // The first socket tries again, and tells the cause.
        }
    }

    private static void answer() {
        monitor().keepRunning();
        answering = true;
    }

    private static Monitor monitor() {
        Monitor monitor = ProcessState.CURRENT.monitor;
        monitor.setAgent(new AgentStatus());
        return monitor;
    }

    public static List<Meter> meters() {
        return monitor().meters();
    }

    /** An accept has failed for lack of descriptors. */
    public static void onOutOfDescriptors() {
        SmcEngine running = engine;
        if (running != null) {
            running.onOutOfDescriptors();
        }
    }

    static SocketSettings newSettings() {
        return SocketSettings.of(settings());
    }

    private static SettingValues settings() {
        if (state == State.UNREAD) {
            readSettings();
        }
        SettingValues read = values;
        return read == null ? SettingValues.DEFAULTS : read;
    }

    /** Null if no socket is to leave TCP, or can. It never throws. */
    static @Nullable SmcEngine get() {
        if (state == State.UNREAD) {
            readSettings();
        }
        if (state == State.READ) {
            load();
        }
        return state == State.RUNNING ? engine : null;
    }

    /** For a caller that has had an engine from {@link #get}. */
    static SharedLoops loops() {
        return requireNonNull(loops);
    }

    private static synchronized void readSettings() {
        if (state != State.UNREAD) {
            return;
        }
        try {
            SettingValues read = followSettings();
            values = read;
            if (read.get(Settings.UPGRADE) == Mode.OFF) {
                whyOff = SET_OFF;
                state = State.OFF;
                Messages.say("everything stays on TCP: the setting upgrade is off");
            } else {
                state = State.READ;
            }
        } catch (Throwable t) {
            fail(t);
        }
    }

    /** Puts the policy in force. Throws {@link IllegalArgumentException} for a bad name or value. */
    private static SettingValues followSettings() {
        SettingSources.useAgentArguments(FLAGS);
        String misspelling = SettingSources.misspelling();
        if (misspelling != null) {
            throw new IllegalArgumentException(misspelling);
        }
        ProcessSettings now = SettingSources.readAll();
        Limits.of(now.values());
        monitor().follow(now);
        return now.values();
    }

    private static synchronized void load() {
        if (state != State.READ) {
            return;
        }
        try {
            SmcEngine.load(new Messages(settings().get(Settings.DEBUG)));
            answer();
            engine = new SmcEngine(settings());
            engine.keepInStatus();
            loops = new SharedLoops(engine);
            Messages.onWorking();
            state = State.RUNNING;
        } catch (Throwable t) {
            fail(t);
        }
    }

    private static void fail(Throwable cause) {
        state = State.FAILED;
        try {
            whyOff = whyFailed(cause);
            Messages.say("everything stays on TCP: " + Log.describe(cause));
        } catch (VirtualMachineError ignored) {
            // There is no heap or stack for the line.
        }
    }

    /** Follows the program's shutdown hooks. The JDK ignores what it throws. */
    public static void onExit() {
        boolean interrupted = Thread.interrupted();
        try {
            if (engine != null) {
                Descriptors.tellCounts();
                loops().onExit();
            }
            if (beginExit()) {
                monitor().onExit();
            }
            // A program that never used Netty learns only now whether the agent would have worked.
            boolean reports = settings().get(Settings.REPORT);
            if (state == State.READ) {
                Messages.onWorking();
            }
            if (reports) {
                report();
            }
            StandardError.onExit();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            interrupted = true;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Waits for a library that is being unpacked, and returns whether the status command is answered. */
    private static synchronized boolean beginExit() {
        exiting = true;
        return answering;
    }

    private static void report() {
        Messages.say("upgrades=" + total(Counter.UPGRADES)
                + " tcp=" + (total(Counter.TCP_BYTES_SENT) + total(Counter.TCP_BYTES_RECEIVED))
                + " shared_memory="
                + (total(Counter.SHARED_MEMORY_BYTES_SENT) + total(Counter.SHARED_MEMORY_BYTES_RECEIVED))
                + " rdma=" + (total(Counter.RDMA_BYTES_SENT) + total(Counter.RDMA_BYTES_RECEIVED)));
    }

    private static long total(Counter counter) {
        return ProcessState.CURRENT.totals.get(counter);
    }
}
