package io.nettysmc.engine.status;

/** What a loop counts. Those named {@code OPEN_*} go down as well as up. */
public enum Counter {
    OPEN_ON_TCP,
    OPEN_ON_SHARED_MEMORY,
    OPEN_ON_RDMA,
    OPEN_SHARED_MEMORY_LINKS,
    OPEN_RDMA_LINKS,
    UPGRADES,
    /** The time from the start of each successful attempt to its end, summed. */
    UPGRADE_NANOS,
    /** Connections that gave up their rings and went on over TCP. */
    RETURNS_TO_TCP,
    TCP_BYTES_SENT,
    TCP_BYTES_RECEIVED,
    SHARED_MEMORY_BYTES_SENT,
    SHARED_MEMORY_BYTES_RECEIVED,
    RDMA_BYTES_SENT,
    RDMA_BYTES_RECEIVED,
    /** Times that a direction with a shut window continued by TCP. */
    DETOURS,
    /** Bytes sent again because their arrival was not confirmed. */
    REPLAYED_BYTES,
    FLUSHES,
    /** Attempts to write that autocorking held back. */
    AUTOCORKED_FLUSHES,
    SNDBUF_FULL,
    PEER_WINDOW_FULL,
    /** CDCs whose only purpose was to report the consumer cursor. */
    WINDOW_UPDATES,
    RDMA_POSTS,
    RDMA_WRITES,
    RDMA_CDCS,
    RDMA_CREDIT_MESSAGES,
    SLOT_WAITS,
    CREDIT_WAITS,
    LINK_FAILURES,
    /** Times that a link group moved its connections to its other link. */
    FAILOVERS,
    DOORBELLS,
    /** Spins that found work. */
    SPIN_HITS,
    SPIN_MISSES,
    SLEEPS
}
