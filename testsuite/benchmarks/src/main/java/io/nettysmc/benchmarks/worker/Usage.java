package io.nettysmc.benchmarks.worker;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.ThreadMXBean;
import io.nettysmc.engine.status.Counter;
import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/**
 * What a worker has spent.
 *
 * @param cpuNanos the user and system time of its Java threads, and the pauses of its collector. The process's own
 *     clock would include the compiler, and ticks too rarely for a light load
 * @param allocatedBytes on the heap
 * @param compileMillis the time of its other threads, which is nearly all the JIT compiler's, and shows whether the
 *     warm-up was enough
 * @param counters the SMC engine's, by name
 */
public record Usage(long cpuNanos, long allocatedBytes, long compileMillis, Map<String, Long> counters) {
    public static final Usage NONE = new Usage(0, 0, 0, Map.of());

    /** The totals so far, apart from the calling thread, which only controls the others. */
    @SuppressWarnings("deprecation") // Thread.threadId() needs Java 19.
    static Usage now() throws IOException {
        Map<String, Long> counters = new TreeMap<>(EngineCounters.read());
        counters.putAll(KernelSmc.counters());
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long self = Thread.currentThread().getId();
        long[] others = Arrays.stream(threads.getAllThreadIds())
                .filter(id -> id != self)
                .toArray();
        long pauseMillis = ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(GarbageCollectorMXBean::getCollectionTime)
                .sum();
        long cpuNanos = sum(threads.getThreadCpuTime(others)) + TimeUnit.MILLISECONDS.toNanos(pauseMillis);
        // The compiler's own clock moves only when a method is done, which can take longer than several rounds.
        long processNanos = ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getProcessCpuTime();
        return new Usage(
                cpuNanos,
                sum(threads.getThreadAllocatedBytes(others)),
                TimeUnit.NANOSECONDS.toMillis(processNanos - cpuNanos - threads.getCurrentThreadCpuTime()),
                counters);
    }

    /** A thread that has just ended reads as -1. */
    private static long sum(long[] perThread) {
        return Arrays.stream(perThread).filter(value -> value > 0).sum();
    }

    public Usage plus(Usage other) {
        return add(other, 1);
    }

    Usage minus(Usage other) {
        return add(other, -1);
    }

    private Usage add(Usage other, int sign) {
        Map<String, Long> sums = new TreeMap<>(counters);
        other.counters.forEach((name, value) -> sums.merge(name, sign * value, Long::sum));
        sums.values().removeIf(value -> value == 0);
        return new Usage(
                cpuNanos + sign * other.cpuNanos,
                allocatedBytes + sign * other.allocatedBytes,
                compileMillis + sign * other.compileMillis,
                sums);
    }

    public long get(Counter counter) {
        return counters.getOrDefault(counter.name(), 0L);
    }
}
