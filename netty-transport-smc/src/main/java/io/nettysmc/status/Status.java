package io.nettysmc.status;

import io.nettysmc.engine.monitor.StatusCommand;

/** The command line. It needs only the transport's own jars: {@code java -cp ... io.nettysmc.status.Status --help}. */
public final class Status {
    private Status() {}

    /** Prints the status of running JVMs, or throws the kill switch of one, and exits. */
    public static void main(String[] args) {
        System.exit(StatusCommand.run(args));
    }
}
