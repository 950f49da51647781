package io.nettysmc.engine.loop;

import org.jspecify.annotations.Nullable;

/** Jobs in the order of their submission. Unlike the JDK's deque, it loses none if it finds no memory to grow. */
final class JobQueue {
    /** Its length is a power of two. */
    private @Nullable Job[] ring = new Job[1024];

    private int first;
    private int size;

    int size() {
        return size;
    }

    void add(Job job) {
        if (size == ring.length) {
            @Nullable Job[] larger = new Job[2 * size];
            for (int i = 0; i < size; i++) {
                larger[i] = ring[indexOf(i)];
            }
            ring = larger;
            first = 0;
        }
        ring[indexOf(size++)] = job;
    }

    @Nullable
    Job poll() {
        Job job = ring[first];
        if (job != null) {
            ring[first] = null;
            first = indexOf(1);
            size--;
        }
        return job;
    }

    void remove(Job job) {
        int kept = 0;
        for (int i = 0; i < size; i++) {
            Job other = ring[indexOf(i)];
            ring[indexOf(i)] = null;
            if (other != job) {
                ring[indexOf(kept++)] = other;
            }
        }
        size = kept;
    }

    private int indexOf(int place) {
        return (first + place) & (ring.length - 1);
    }
}
