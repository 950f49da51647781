package io.nettysmc.engine.status;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.ZoneId;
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

        /**
         * Loads the time zone, which a logger's first line needs and the JDK reads from a file. Left until the line
         * that reports a lack of descriptors, that would throw an Error through the loop, and break time zones for the
         * whole process.
         */
        default void prepare() {
            requireNonNull(ZoneId.systemDefault().getRules());
        }
    }

    private static volatile Sink sink =
            (level, message, cause) -> System.getLogger(Log.class.getName()).log(level, message, cause);

    private Log() {}

    public static void sendTo(Sink target) {
        sink = target;
    }

    /** See {@link Sink#prepare}. */
    public static void prepare() {
        sink.prepare();
    }

    /** A cause in words. One that has no message is named by its own cause, or else by its class. */
    public static String describe(Throwable cause) {
        Throwable named = cause.getMessage() == null && cause.getCause() != null ? cause.getCause() : cause;
        String message = named.getMessage();
        return message != null && isSelfExplaining(named) ? message : named.toString();
    }

    /** The types that the engine throws with a whole sentence. The message of another may be a mere name or number. */
    private static boolean isSelfExplaining(Throwable cause) {
        return cause instanceof IOException
                || cause instanceof UnsatisfiedLinkError
                || cause.getClass() == IllegalArgumentException.class
                || cause.getClass() == IllegalStateException.class;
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
