package io.nettysmc.benchmarks.plan;

/** What a target compares. */
public enum Metric {
    /** Operations a second. */
    RATE,
    /** The same in the round that compares worst, of the warm-up too. */
    WORST_ROUND,
    /** The time for an operation less that of a first reference, over the whole time of a second. */
    EXCESS_TIME,
    /** The median latency. */
    P50,
    /** The 99th percentile of latency. */
    P99,
    /** The CPU time of both ends, for each operation. */
    CPU,
    /** Operations for each CDC message that either end sent. */
    OPERATIONS_PER_CDC,
    /** Work requests that either end posted to an RDMA send queue, for each operation. */
    WORK_REQUESTS,
    /** The same, for each of the two messages of a round trip. */
    REQUESTS_PER_MESSAGE,
    /** Bytes that both ends allocated on the heap, for each operation. */
    HEAP,
    /** CDC messages that only opened the window, for each operation. */
    WINDOW_UPDATES,
    /** The system calls by which a loop sleeps or wakes its peer, for each operation. */
    SLEEPS_AND_DOORBELLS,
    /** The share of SMC's bytes that a fabric carried. */
    FABRIC_SHARE,
    /** Upgrades for each time that an idle connection became busy. */
    UPGRADES_PER_ACTIVATION,
    /** The descriptors that the client has open at the end. */
    DESCRIPTORS,
    /** The median latency in seconds, which is compared by difference, not by ratio. */
    ADDED_SECONDS;

    public boolean moreIsBetter() {
        return this == RATE || this == WORST_ROUND || this == OPERATIONS_PER_CDC || this == FABRIC_SHARE;
    }
}
