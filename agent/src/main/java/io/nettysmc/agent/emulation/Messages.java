package io.nettysmc.agent.emulation;

import io.nettysmc.engine.status.Log;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The agent's lines go to {@link StandardError}: to start a logging framework early can change which one a program
 * gets. Any thread.
 */
public final class Messages implements Log.Sink {
    /** Guarded by the class. The lines that wait for {@link #onWorking}, and null after it. */
    private static @Nullable List<String> held = new ArrayList<>();

    private final boolean debug;

    Messages(boolean debug) {
        this.debug = debug;
    }

    /** It neither blocks nor throws. */
    public static void say(String line) {
        StandardError.print(line);
    }

    /** For a line that would mislead unless the engine starts. */
    public static synchronized void sayOnceWorking(String line) {
        if (held == null) {
            say(line);
        } else {
            held.add(line);
        }
    }

    static synchronized void onWorking() {
        if (held != null) {
            held.forEach(Messages::say);
            held = null;
        }
    }

    /** These lines have no time, so the choice of the time zone stays with the program. */
    @Override
    public void prepare() {}

    @Override
    public boolean isDebugEnabled() {
        return debug;
    }

    @Override
    public void log(System.Logger.Level level, String message, @Nullable Throwable cause) {
        if (debug || level.compareTo(System.Logger.Level.INFO) >= 0) {
            say(cause == null ? message : message + '\n' + traceOf(cause));
        }
    }

    private static String traceOf(Throwable cause) {
        StringWriter trace = new StringWriter();
        cause.printStackTrace(new PrintWriter(trace));
        return trace.toString().stripTrailing();
    }
}
