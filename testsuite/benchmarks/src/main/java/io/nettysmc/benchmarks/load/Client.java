package io.nettysmc.benchmarks.load;

import java.util.List;
import java.util.concurrent.Future;

/** The end that makes the load. It lasts as long as its process, and is silent between rounds. */
public interface Client {
    /** Starts operations until the round is over, and completes once the last of them has been answered. */
    Future<?> run(Round round);

    /** Takes the load of the next round from this scenario, where several cases share the client. */
    default void use(Scenario scenario) {}

    /** The distinct paths that the busy connections are on. */
    List<String> paths();

    /** Why a busy connection is on TCP, or nothing. */
    default String fallback() {
        return "";
    }

    /** How many of the idle connections are on a fabric. */
    default int upgradedIdleConnections() {
        return 0;
    }
}
