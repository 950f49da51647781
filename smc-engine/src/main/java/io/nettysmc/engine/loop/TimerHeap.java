package io.nettysmc.engine.loop;

import java.util.ArrayList;

/** A binary heap of timers. Unlike the JDK's queues, it removes any of them without a search or an allocation. */
final class TimerHeap {
    private final ArrayList<LoopTimer> timers = new ArrayList<>(16);

    boolean isEmpty() {
        return timers.isEmpty();
    }

    /** The timer that is due first. There must be one. */
    LoopTimer first() {
        return timers.get(0);
    }

    void add(LoopTimer timer) {
        timers.ensureCapacity(timers.size() + 2);
        addToSparePlace(timer);
    }

    /** Allocates nothing, as long as only one timer is added in this way. */
    void addToSparePlace(LoopTimer timer) {
        timers.add(timer);
        timer.heap = this;
        settle(timer, timers.size() - 1);
    }

    void remove(LoopTimer timer) {
        timer.heap = null;
        LoopTimer last = timers.remove(timers.size() - 1);
        if (last != timer) {
            settle(last, timer.heapIndex);
        }
    }

    /** Puts {@code timer} into the free place {@code start}, or as far above or below it as its deadline asks. */
    private void settle(LoopTimer timer, int start) {
        int index = start;
        while (index > 0 && isBefore(timer, timers.get((index - 1) / 2))) {
            index = move((index - 1) / 2, index);
        }
        for (int child = 2 * index + 1; child < timers.size(); child = 2 * index + 1) {
            if (child + 1 < timers.size() && isBefore(timers.get(child + 1), timers.get(child))) {
                child++;
            }
            if (!isBefore(timers.get(child), timer)) {
                break;
            }
            index = move(child, index);
        }
        place(timer, index);
    }

    /** Returns the place that has become free. */
    private int move(int from, int to) {
        place(timers.get(from), to);
        return from;
    }

    private void place(LoopTimer timer, int index) {
        timers.set(index, timer);
        timer.heapIndex = index;
    }

    private static boolean isBefore(LoopTimer one, LoopTimer other) {
        return one.deadline - other.deadline < 0;
    }
}
