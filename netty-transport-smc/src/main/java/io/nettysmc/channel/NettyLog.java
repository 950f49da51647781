package io.nettysmc.channel;

import io.netty.util.internal.logging.InternalLogger;
import io.netty.util.internal.logging.InternalLoggerFactory;
import io.nettysmc.engine.status.Log;
import java.lang.System.Logger.Level;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Sends the engine's log to Netty's, and so to whichever framework that has found. */
final class NettyLog implements Log.Sink {
    private static final Set<String> WARNED = ConcurrentHashMap.newKeySet();

    private final InternalLogger logger = InternalLoggerFactory.getInstance(Smc.class);

    /** Warns once of a mistake that may recur with every group or channel. The engine need not be loaded. */
    static void warnOnce(String message) {
        if (WARNED.add(message)) {
            new NettyLog().log(Level.WARNING, message, null);
        }
    }

    @Override
    public void log(Level level, String message, @Nullable Throwable cause) {
        switch (level) {
            case WARNING, ERROR -> logger.warn(message, cause);
            case INFO -> logger.info(message, cause);
            default -> logger.debug(message, cause);
        }
    }

    @Override
    public boolean isDebugEnabled() {
        return logger.isDebugEnabled();
    }
}
