package io.nettysmc.engine.status;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** One loop's counters. The loop alone writes them, without atomic instructions; any thread reads them. */
public final class Counters {
    private static final VarHandle CELLS = MethodHandles.arrayElementVarHandle(long[].class);
    private static final int FIRST_REASON = Counter.values().length;
    private static final int SIZE = FIRST_REASON + Reason.values().length;

    private final long[] cells = new long[SIZE];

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

    public long get(Counter counter) {
        return (long) CELLS.getOpaque(cells, counter.ordinal());
    }

    public long get(Reason reason) {
        return (long) CELLS.getOpaque(cells, FIRST_REASON + reason.ordinal());
    }

    void addAll(Counters other) {
        for (int cell = 0; cell < SIZE; cell++) {
            add(cell, other.cells[cell]);
        }
    }
}
