package io.nettysmc.engine.disnilog;

import io.nettysmc.engine.status.Log;

/** Stands in for {@code org.slf4j.LoggerFactory}. */
public final class LoggerFactory {
    private LoggerFactory() {}

    /** What DiSNI logs as information is of use only in debugging. */
    public static Logger getLogger(String name) {
        return message -> Log.debug(name + ": " + message);
    }
}
