package io.nettysmc.benchmarks.plan;

/** What a target compares. */
public enum Metric {
    /** Operations a second. */
    RATE,
    /** The 99th percentile of latency. */
    P99,
    /** The CPU time of both ends, for each operation. */
    CPU;

    public boolean moreIsBetter() {
        return this == RATE;
    }
}
