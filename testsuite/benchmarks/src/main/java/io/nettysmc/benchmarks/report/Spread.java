package io.nettysmc.benchmarks.report;

import java.util.stream.DoubleStream;

/** One figure over a case's rounds. */
record Spread(double median, double min, double max) {
    static Spread of(DoubleStream rounds) {
        double[] sorted = rounds.sorted().toArray();
        int last = sorted.length - 1;
        return new Spread((sorted[last / 2] + sorted[(last + 1) / 2]) / 2, sorted[0], sorted[last]);
    }
}
