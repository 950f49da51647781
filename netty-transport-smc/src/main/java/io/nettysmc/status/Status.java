package io.nettysmc.status;

import io.nettysmc.engine.monitor.StatusCommand;

/** The command line. It needs only the transport's own jars: {@code java -cp ... io.nettysmc.status.Status --help}. */
public final class Status {
    private Status() {}

    /** Runs {@code status}, or {@code compare} if that is the first argument, and exits. */
    public static void main(String[] args) {
        System.exit(StatusCommand.run(args));
    }
}
