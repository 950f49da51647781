package io.nettysmc.agent.emulation;

import io.nettysmc.engine.linux.DaemonThreads;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Writes lines to the process's standard error. {@code System.err} is the program's, and may be locked, or lead to its
 * standard output or into a logger that uses Netty. The descriptor may be a full pipe, so a thread does the writing,
 * which runs while there are lines. Any thread.
 */
final class StandardError {
    private static final int MAX_LINES = 4096;
    private static final long EXIT_MILLIS = 1000;

    /** Its monitor guards all the fields. */
    private static final Queue<String> LINES = new ArrayDeque<>();

    private static int numDropped;
    private static @Nullable Thread writer;

    /** Only the writer uses it. The descriptor keeps every stream that was ever made on it. */
    private static @Nullable OutputStream stream;

    private StandardError() {}

    /** It neither blocks nor throws. */
    static void print(String line) {
        synchronized (LINES) {
            try {
                if (LINES.size() < MAX_LINES) {
                    LINES.add(line);
                } else {
                    numDropped++;
                }
                startWriter();
            } catch (OutOfMemoryError ignored) {
                // Memory or threads are short. The next line, or the exit, tries again.
            }
        }
    }

    private static void startWriter() {
        if (writer == null && !LINES.isEmpty()) {
            Thread thread = new DaemonThreads("smc-agent-messages").newThread(StandardError::run);
            thread.start();
            writer = thread;
        }
    }

    /** Waits for the lines to be written, unless standard error is blocked. */
    static void onExit() throws InterruptedException {
        Thread thread;
        synchronized (LINES) {
            startWriter();
            thread = writer;
        }
        if (thread != null) {
            thread.join(EXIT_MILLIS);
        }
    }

    private static void run() {
        while (true) {
            String line;
            int dropped = 0;
            synchronized (LINES) {
                line = LINES.poll();
                if (line == null) {
                    dropped = numDropped;
                    numDropped = 0;
                    if (dropped == 0) {
                        writer = null;
                        return;
                    }
                }
            }
            try {
                write(line != null ? line : dropped + " lines were dropped, since standard error did not keep up");
            } catch (IOException | OutOfMemoryError ignored) {
                // Standard error is closed, or memory is short, and there is nowhere else to say so.
            }
        }
    }

    private static void write(String line) throws IOException {
        if (stream == null) {
            stream = new FileOutputStream(FileDescriptor.err);
        }
        stream.write(("smc-agent: " + line + '\n').getBytes(StandardCharsets.UTF_8));
    }
}
