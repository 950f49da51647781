package io.nettysmc.engine.loop;

import org.jspecify.annotations.Nullable;

/**
 * A reusable alarm. The engine keeps its own timers because a front end's loop may cancel scheduled tasks as soon as a
 * shutdown begins, which is when closing connections need them.
 */
public final class LoopTimer {
    final FaultScope scope;
    final Runnable action;
    long deadline;

    /** The heap that holds this timer while it is scheduled. */
    @Nullable
    TimerHeap heap;

    int heapIndex;

    public LoopTimer(FaultScope scope, Runnable action) {
        this.scope = scope;
        this.action = action;
    }

    public boolean isScheduled() {
        return heap != null;
    }

    public void cancel() {
        if (heap != null) {
            heap.remove(this);
        }
    }
}
