package io.nettysmc.engine.status;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** The sums of the {@link Counters} of every loop that a process has had. Any thread. */
public final class Totals {
    private final Counters retired = new Counters();
    private final Set<Counters> parts = new HashSet<>(Set.of(retired));

    public synchronized void add(Counters loop) {
        parts.add(loop);
    }

    /** Keeps the last values of a loop that ends, so that the totals never run backwards. That loop calls it. */
    public synchronized void retire(Counters loop) {
        if (parts.remove(loop)) {
            retired.addAll(loop);
        }
    }

    public synchronized long get(Counter counter) {
        return parts.stream().mapToLong(part -> part.get(counter)).sum();
    }

    public synchronized long get(Reason reason) {
        return parts.stream().mapToLong(part -> part.get(reason)).sum();
    }

    /** Every total, by the name of its counter or reason. */
    public Map<String, Long> byName() {
        Map<String, Long> totals = new LinkedHashMap<>();
        for (Counter counter : Counter.values()) {
            totals.put(counter.name(), get(counter));
        }
        for (Reason reason : Reason.values()) {
            totals.put(reason.name(), get(reason));
        }
        return totals;
    }
}
