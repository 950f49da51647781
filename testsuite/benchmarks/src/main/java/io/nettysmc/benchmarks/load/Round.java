package io.nettysmc.benchmarks.load;

import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/** The clock and the tally of one round. The load's thread owns it until the round's future completes. */
public final class Round {
    private static final long LONGEST_LATENCY = TimeUnit.MINUTES.toNanos(10);

    private final Histogram latencies = newHistogram();
    private final long plannedNanos;
    private final boolean paced;
    private long start;
    private long nanos;
    private long operations;

    /** Unless {@code paced}, a load that has a rate runs as fast as it can, which warms it up sooner. */
    public Round(long plannedNanos, boolean paced) {
        this.plannedNanos = plannedNanos;
        this.paced = paced;
    }

    /** An empty histogram for latencies in nanoseconds. */
    public static Histogram newHistogram() {
        return new Histogram(LONGEST_LATENCY, 3);
    }

    /** Starts the clock, and returns its time. */
    public long begin() {
        start = System.nanoTime();
        return start;
    }

    /** A round with the same clock, for one of several threads. Its tally goes to {@link #add}. */
    public Round newPart() {
        Round part = new Round(plannedNanos, paced);
        part.start = start;
        return part;
    }

    public void add(Round part) {
        operations += part.operations;
        latencies.add(part.latencies);
    }

    public boolean isOver(long now) {
        return now - start >= plannedNanos;
    }

    /** Counts one operation that has a latency. */
    public void record(long latencyNanos) {
        operations++;
        observe(latencyNanos);
    }

    /** Notes a latency, and counts no operation. */
    public void observe(long latencyNanos) {
        latencies.recordValue(Math.max(0, Math.min(latencyNanos, LONGEST_LATENCY)));
    }

    /** Counts operations that have none. */
    public void count(long completed) {
        operations += completed;
    }

    /** Stops the clock. */
    public void end() {
        nanos = System.nanoTime() - start;
    }

    public boolean isPaced() {
        return paced;
    }

    public long nanos() {
        return nanos;
    }

    public long operations() {
        return operations;
    }

    public Histogram latencies() {
        return latencies;
    }
}
