package io.nettysmc.agent.emulation;

import io.nettysmc.engine.status.Log;
import org.jspecify.annotations.Nullable;

/** The agent's lines go to standard error: to start a logging framework early can change which one a program gets. */
public final class Messages implements Log.Sink {
    private final boolean debug;

    Messages(boolean debug) {
        this.debug = debug;
    }

    public static void say(String line) {
        System.err.println("smc-agent: " + line);
    }

    @Override
    public boolean isDebugEnabled() {
        return debug;
    }

    @Override
    public void log(System.Logger.Level level, String message, @Nullable Throwable cause) {
        if (debug || level.compareTo(System.Logger.Level.INFO) >= 0) {
            say(message);
            if (cause != null) {
                cause.printStackTrace(System.err);
            }
        }
    }
}
