package io.nettysmc.channel;

import io.netty.util.internal.logging.InternalLogger;
import io.netty.util.internal.logging.InternalLoggerFactory;
import io.nettysmc.engine.status.Log;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/** Sends the engine's log to Netty's, and so to whichever framework that has found. */
final class NettyLog implements Log.Sink {
    private final InternalLogger logger = InternalLoggerFactory.getInstance(Smc.class);

    @Override
    public void log(Level level, String message, @Nullable Throwable cause) {
        switch (level) {
            case WARNING, ERROR -> logger.warn(message, cause);
            case INFO -> logger.info(message, cause);
            default -> logger.debug(message, cause);
        }
    }
}
