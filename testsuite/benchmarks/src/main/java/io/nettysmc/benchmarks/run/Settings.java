package io.nettysmc.benchmarks.run;

import io.nettysmc.channel.DataPath;

/**
 * How to measure.
 *
 * @param host the servers' address
 * @param agentPort the port of the {@link WorkerServer} that starts the servers there, or 0 to start them here
 * @param fabric the path that SMC must take between two of its own channels
 * @param forks the sets of JVMs for each workload
 * @param repeats the rounds of each case in each set
 * @param roundNanos the length of a round
 * @param warmUpNanos the longest warm-up of a case, before its pattern's factor
 */
public record Settings(
        String host,
        int agentPort,
        DataPath fabric,
        int forks,
        int repeats,
        long roundNanos,
        long warmUpNanos,
        Jvms jvms) {}
