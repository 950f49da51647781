package io.nettysmc.engine.status;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;

/** The sums of the {@link Counters} of every loop that a process has had. Any thread. */
public final class Totals {
    private final Counters retired = new Counters();
    private final Set<Counters> parts = new HashSet<>(Set.of(retired));

    // What the kernel's own calls have carried, for the sockets that a front end follows but no loop has.
    private final LongAdder kernelBytesRead = new LongAdder();
    private final LongAdder kernelBytesWritten = new LongAdder();
    private final LongAdder kernelWrites = new LongAdder();
    private final LongAdder kernelSockets = new LongAdder();

    public void addKernelSockets(int change) {
        kernelSockets.add(change);
    }

    /** Counts traffic that has gone by TCP, and through no loop. */
    public void addKernelTraffic(long bytesRead, long bytesWritten, long numWrites) {
        kernelBytesRead.add(bytesRead);
        kernelBytesWritten.add(bytesWritten);
        kernelWrites.add(numWrites);
    }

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
        long outsideLoops = switch (counter) {
            case TCP_BYTES_RECEIVED -> kernelBytesRead.sum();
            case TCP_BYTES_SENT -> kernelBytesWritten.sum();
            case FLUSHES -> kernelWrites.sum();
            case OPEN_ON_TCP -> kernelSockets.sum();
            default -> 0;
        };
        return outsideLoops
                + parts.stream().mapToLong(part -> part.get(counter)).sum();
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
