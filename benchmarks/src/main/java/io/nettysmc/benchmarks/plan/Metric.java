package io.nettysmc.benchmarks.plan;

/** What a target compares. */
public enum Metric {
    /** Operations a second. */
    RATE,
    /** The median latency. */
    P50,
    /** The 99th percentile of latency. */
    P99,
    /** The CPU time of both ends, for each operation. */
    CPU,
    /** Operations for each CDC message that either end sent. */
    OPERATIONS_PER_CDC,
    /** Calls that post to an RDMA send queue, for each of the two messages of a round trip. */
    POSTS_PER_MESSAGE,
    /** CDC messages that only opened the window, for each operation. */
    WINDOW_UPDATES,
    /** The system calls by which a loop sleeps or wakes its peer, for each operation. */
    SLEEPS_AND_DOORBELLS;

    public boolean moreIsBetter() {
        return this == RATE || this == OPERATIONS_PER_CDC;
    }
}
