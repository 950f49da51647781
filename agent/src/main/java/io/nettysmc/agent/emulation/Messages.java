package io.nettysmc.agent.emulation;

import org.jspecify.annotations.Nullable;

/** The agent's lines go to standard error: to start a logging framework early can change which one a program gets. */
public final class Messages {
    private Messages() {}

    public static void say(String line) {
        System.err.println("smc-agent: " + line);
    }

    static void log(System.Logger.Level level, String message, @Nullable Throwable cause) {
        if (level.compareTo(System.Logger.Level.INFO) >= 0) {
            say(message);
            if (cause != null) {
                cause.printStackTrace(System.err);
            }
        }
    }
}
