package io.nettysmc.engine.status;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** One loop's counters. The loop alone writes them, without atomic instructions; any thread reads the totals. */
public final class Counters {
    private static final VarHandle CELLS = MethodHandles.arrayElementVarHandle(long[].class);
    private static final int FIRST_REASON = Counter.values().length;
    private static final int SIZE = FIRST_REASON + Reason.values().length;

    /** Guards itself and {@link #RETIRED}. */
    private static final Set<Counters> LIVE = new HashSet<>();

    private static final long[] RETIRED = new long[SIZE];

    private final long[] cells = new long[SIZE];

    /** Makes these counters part of the totals. */
    public void publish() {
        synchronized (LIVE) {
            LIVE.add(this);
        }
    }

    /** Folds the last values into the totals, so that they never run backwards. */
    public void retire() {
        synchronized (LIVE) {
            if (LIVE.remove(this)) {
                Arrays.setAll(RETIRED, i -> RETIRED[i] + cells[i]);
            }
        }
    }

    public void increment(Counter counter) {
        add(counter.ordinal(), 1);
    }

    /** Counts a failed upgrade or a return to TCP. */
    public void increment(Reason reason) {
        add(FIRST_REASON + reason.ordinal(), 1);
    }

    public void add(Counter counter, long amount) {
        add(counter.ordinal(), amount);
    }

    private void add(int cell, long amount) {
        CELLS.setOpaque(cells, cell, cells[cell] + amount);
    }

    /** This loop's value. */
    public long get(Counter counter) {
        return (long) CELLS.getOpaque(cells, counter.ordinal());
    }

    /** This loop's value. */
    public long get(Reason reason) {
        return (long) CELLS.getOpaque(cells, FIRST_REASON + reason.ordinal());
    }

    /** The sum over every loop that this process has had. */
    public static long total(Counter counter) {
        return total(counter.ordinal());
    }

    /** The sum over every loop that this process has had. */
    public static long total(Reason reason) {
        return total(FIRST_REASON + reason.ordinal());
    }

    /** Every total, by the name of its counter or reason. */
    public static Map<String, Long> totals() {
        Map<String, Long> totals = new LinkedHashMap<>();
        for (Counter counter : Counter.values()) {
            totals.put(counter.name(), total(counter));
        }
        for (Reason reason : Reason.values()) {
            totals.put(reason.name(), total(reason));
        }
        return totals;
    }

    private static long total(int cell) {
        synchronized (LIVE) {
            long sum = RETIRED[cell];
            for (Counters counters : LIVE) {
                sum += (long) CELLS.getOpaque(counters.cells, cell);
            }
            return sum;
        }
    }
}
