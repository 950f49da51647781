package io.nettysmc.agent.emulation;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.SmcEngine;
import io.nettysmc.engine.settings.Limits;
import io.nettysmc.engine.settings.Mode;
import io.nettysmc.engine.settings.RdmaSettings;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.settings.SystemProperties;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Counters;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The process's one engine. Its native library is loaded for the first socket, so that other programs pay nothing. */
public final class Engine {
    private static volatile @Nullable SocketSettings defaults;
    private static volatile @Nullable RdmaSettings rdma;

    private Engine() {}

    /** Reads the system properties, and throws {@link IllegalArgumentException} for a bad one. */
    public static void configure() {
        defaults = SocketSettings.fromProperties();
        rdma = RdmaSettings.fromProperties();
        if (Boolean.parseBoolean(SystemProperties.get("report"))) {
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
        SocketSettings settings = new SocketSettings();
        settings.inherit(requireNonNull(defaults));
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
            if (requireNonNull(defaults).mode == Mode.OFF) {
                return null;
            }
            try {
                String folder = System.getProperty("io.netty.native.workdir", System.getProperty("java.io.tmpdir"));
                SmcEngine.load(Path.of(folder), Messages::log);
                return new SmcEngine(
                        Limits.DEFAULT,
                        requireNonNull(rdma),
                        Limits.DEFAULT_SPIN_LIMIT_NANOS,
                        SystemProperties.sharedDirectory());
            } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
                Messages.say("everything stays on TCP: " + e.getMessage());
                return null;
            }
        }
    }
}
