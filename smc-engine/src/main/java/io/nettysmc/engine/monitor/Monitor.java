package io.nettysmc.engine.monitor;

import io.nettysmc.engine.settings.SettingValues;
import io.nettysmc.engine.status.Log;
import io.nettysmc.engine.status.StreamPath;
import io.nettysmc.engine.upgrade.UpgradeHost;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The loops of this process, and its kill switch. A {@link StatusServer} runs while there is a loop, so that a program
 * which has shut its groups down is left with no thread or descriptor. Any thread.
 */
public final class Monitor {
    /** Commands run at once. This keeps two from leaving some loops on and others off. */
    private static final Object SWITCHING = new Object();

    /** Each loop, with its group's settings. Its lock guards all the fields. */
    private static final Map<UpgradeHost, SettingValues> LOOPS = new LinkedHashMap<>();

    private static @Nullable StatusServer server;
    private static boolean keptRunning;
    private static boolean switchedOff;

    private Monitor() {}

    /** Serves from now on, with or without a loop, as the agent needs. It leaves the start of JMX to the program. */
    public static void keepRunning() {
        synchronized (LOOPS) {
            keptRunning = true;
            startServer();
        }
    }

    /** Takes in a new loop, of a group with these settings. */
    public static void add(UpgradeHost loop, SettingValues values) {
        synchronized (LOOPS) {
            loop.setSwitchedOff(switchedOff);
            startServer();
            LOOPS.put(loop, values);
        }
    }

    private static void startServer() {
        if (server == null) {
            server = StatusServer.start(/* mayStartJmx= */ !keptRunning);
        }
    }

    public static void remove(UpgradeHost loop) {
        StatusServer ended = null;
        synchronized (LOOPS) {
            LOOPS.remove(loop);
            if (LOOPS.isEmpty() && !keptRunning) {
                ended = server;
                server = null;
            }
        }
        if (ended != null) {
            ended.stop();
        }
    }

    /** The process is ending. A JVM delays its exit by 300 ms for a thread that is in a system call. */
    public static void onExit() {
        StatusServer ended;
        synchronized (LOOPS) {
            ended = server;
            server = null;
        }
        if (ended != null) {
            ended.stop();
        }
    }

    static Map<UpgradeHost, SettingValues> loops() {
        synchronized (LOOPS) {
            return new LinkedHashMap<>(LOOPS);
        }
    }

    static StatusReport report() {
        return Reports.of(loops(), isSwitchedOff());
    }

    /** The connections on a fabric that require one, or those that do not. */
    static long countOnFabric(boolean required) {
        return loops().keySet().stream()
                .flatMap(loop -> loop.connections().stream())
                .filter(each -> each.required() == required && each.status().path() != StreamPath.TCP)
                .count();
    }

    static boolean isSwitchedOff() {
        synchronized (LOOPS) {
            return switchedOff;
        }
    }

    static void setSwitchedOff(boolean off) {
        synchronized (SWITCHING) {
            synchronized (LOOPS) {
                switchedOff = off;
            }
            loops().keySet().forEach(loop -> loop.setSwitchedOff(off));
        }
        // This comes last, since a log can block.
        Log.info(off ? "The kill switch is thrown: connections return to TCP." : "Upgrades are allowed again.");
    }
}
