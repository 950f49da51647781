package io.nettysmc.benchmarks.load;

/**
 * A design of the bare ring. The fastest depends on the workload and the processor, so several are run.
 *
 * @param capacity its bytes in each direction, a power of two
 * @param slots whether each message has a slot with its own stamp, instead of a place in a stream behind one cursor
 */
public record RingShape(int capacity, boolean slots) {}
