package io.nettysmc.testsuite.support;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** What the transport logs in this JVM. It is for a {@link Peer}, since it records until the JVM ends. */
public final class RecordedLog extends Handler {
    /** The JDK forgets a logger, and its handlers with it, unless something holds it. */
    private static final Logger LOGGER = Logger.getLogger("io.nettysmc");

    private static final List<String> LINES = new CopyOnWriteArrayList<>();

    private RecordedLog() {}

    public static void start() {
        LOGGER.addHandler(new RecordedLog());
    }

    public static List<String> lines() {
        return List.copyOf(LINES);
    }

    @Override
    public void publish(LogRecord line) {
        LINES.add(line.getMessage());
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
}
