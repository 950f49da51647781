package io.nettysmc.agent.emulation;

import io.nettysmc.engine.SmcEngine;
import io.nettysmc.engine.settings.Mode;
import io.nettysmc.engine.settings.SettingSources;
import io.nettysmc.engine.settings.SettingValues;
import io.nettysmc.engine.settings.Settings;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Counters;
import org.jspecify.annotations.Nullable;

/** The process's one engine. Its native library is loaded for Netty's first loop, so other programs pay nothing. */
public final class Engine {
    private static volatile SettingValues values = SettingValues.DEFAULTS;

    private Engine() {}

    /** Reads the settings, and throws {@link IllegalArgumentException} for a bad value or an unknown name. */
    public static void configure(String arguments) {
        SettingSources.useAgentArguments(arguments);
        String misspelling = SettingSources.misspelling();
        if (misspelling != null) {
            throw new IllegalArgumentException(misspelling);
        }
        values = SettingSources.read();
        if (values.get(Settings.REPORT)) {
            Runtime.getRuntime().addShutdownHook(new Thread(Engine::report, "smc-agent-report"));
        }
    }

    private static void report() {
        Messages.say("upgrades=" + Counters.total(Counter.UPGRADES)
                + " tcp=" + (Counters.total(Counter.TCP_BYTES_SENT) + Counters.total(Counter.TCP_BYTES_RECEIVED))
                + " shared_memory="
                + (Counters.total(Counter.SHARED_MEMORY_BYTES_SENT)
                        + Counters.total(Counter.SHARED_MEMORY_BYTES_RECEIVED))
                + " rdma=" + (Counters.total(Counter.RDMA_BYTES_SENT) + Counters.total(Counter.RDMA_BYTES_RECEIVED)));
    }

    static SocketSettings newSettings() {
        SocketSettings settings = SocketSettings.of(values);
        settings.flushesAtClose = false;
        return settings;
    }

    /** Null if no socket is to leave TCP, or can. */
    static @Nullable SmcEngine get() {
        return Loaded.ENGINE;
    }

    private static final class Loaded {
        static final @Nullable SmcEngine ENGINE = load();

        private static @Nullable SmcEngine load() {
            if (values.get(Settings.UPGRADE) == Mode.OFF) {
                return null;
            }
            try {
                SmcEngine.load(new Messages(values.get(Settings.DEBUG)));
                SmcEngine engine = new SmcEngine(values);
                SmcEngine.serveStatusWithoutLoops();
                return engine;
            } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
                Messages.say("everything stays on TCP: " + e.getMessage());
                return null;
            }
        }
    }
}
