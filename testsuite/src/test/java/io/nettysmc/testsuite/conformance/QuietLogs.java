package io.nettysmc.testsuite.conformance;

import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;

/** Keeps the suite's running commentary out of the build's output. */
final class QuietLogs {
    /** Held here, since the JDK forgets the level of a logger that nobody holds. */
    private static final List<Logger> LOGGERS = Stream.of(
                    "io.netty.testsuite", "ServerTSH", "ClientTSH", QuietLogs.class.getPackageName())
            .map(Logger::getLogger)
            .toList();

    private QuietLogs() {}

    static void install() {
        LOGGERS.forEach(logger -> logger.setLevel(Level.WARNING));
    }
}
