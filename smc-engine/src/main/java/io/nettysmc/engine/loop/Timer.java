package io.nettysmc.engine.loop;

import io.netty.util.internal.DefaultPriorityQueue;
import io.netty.util.internal.PriorityQueueNode;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * A reusable alarm. The engine keeps its own timers because Netty cancels scheduled tasks as soon as a shutdown
 * begins, which is when closing connections need them.
 */
public final class Timer implements PriorityQueueNode {
    final Runnable action;
    long deadline;

    @Nullable
    Queue<Timer> queue;

    private int index = INDEX_NOT_IN_QUEUE;

    public Timer(Runnable action) {
        this.action = action;
    }

    public boolean isScheduled() {
        return queue != null;
    }

    public void cancel() {
        if (queue != null) {
            queue.remove(this);
            queue = null;
        }
    }

    @Override
    public int priorityQueueIndex(DefaultPriorityQueue<?> owner) {
        return index;
    }

    @Override
    public void priorityQueueIndex(DefaultPriorityQueue<?> owner, int newIndex) {
        index = newIndex;
    }
}
