package io.nettysmc.engine.status;

import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/** The engine's log, which goes wherever its front end's does. Any thread. */
public final class Log {
    /** Takes the lines. */
    @FunctionalInterface
    public interface Sink {
        void log(Level level, String message, @Nullable Throwable cause);

        default boolean isDebugEnabled() {
            return true;
        }
    }

    private static volatile Sink sink =
            (level, message, cause) -> System.getLogger(Log.class.getName()).log(level, message, cause);

    private Log() {}

    public static void sendTo(Sink target) {
        sink = target;
    }

    public static boolean isDebugEnabled() {
        return sink.isDebugEnabled();
    }

    public static void debug(String message) {
        write(Level.DEBUG, message, null);
    }

    public static void info(String message) {
        write(Level.INFO, message, null);
    }

    public static void warn(String message) {
        write(Level.WARNING, message, null);
    }

    public static void warn(String message, Throwable cause) {
        write(Level.WARNING, message, cause);
    }

    private static void write(Level level, String message, @Nullable Throwable cause) {
        sink.log(level, message, cause);
    }
}
