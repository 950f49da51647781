package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.settings.Limits;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * What all groups of a process draw on: its descriptors, its mappings, and the ring memory of the groups that have no
 * budget of their own. A process may have several copies of the engine, such as the agent's and the channel's, so what
 * they have in common is made of the JDK's types. Thread-safe.
 */
public final class ProcessBudget {
    /** @param reclaimers what sets each loop of each copy looking for idle rings, if it draws on this memory */
    private record Common(Map<Object, long[]> memory, Map<Object, long[]> mappings, Set<Runnable> reclaimers) {}

    final DescriptorReserve descriptors = new DescriptorReserve(this::giveBackDescriptors);

    /** The loops of this copy. */
    private final Set<UpgradeHost> loops = ConcurrentHashMap.newKeySet();

    private final long maxMappings;
    private volatile Common common = new Common(Quota.newCounts(), Quota.newCounts(), ConcurrentHashMap.newKeySet());

    public ProcessBudget(long maxMappings) {
        this.maxMappings = maxMappings;
    }

    /** The ring memory that this process uses. */
    public long totalMemoryUsed() {
        return total(budget -> budget.pool().used());
    }

    /** The ring memory that this process may use. */
    public long totalMemoryLimit() {
        return total(budget -> budget.pool().limit());
    }

    /** Counts the process's memory once, however many groups share it. */
    private long total(ToLongFunction<Budget> amount) {
        List<Budget> groups = loops.stream().map(UpgradeHost::budget).distinct().toList();
        return groups.stream().filter(group -> !group.shared).mapToLong(amount).sum()
                + groups.stream()
                        .filter(group -> group.shared)
                        .limit(1)
                        .mapToLong(amount)
                        .sum();
    }

    /** What another copy gives to {@link #adopt}. */
    public List<Object> export() {
        Common now = common;
        return List.of(now.memory, now.mappings, now.reclaimers);
    }

    /** Draws on another copy's counts from now on. Memory that is taken already goes back to where it was counted. */
    @SuppressWarnings("unchecked")
    public synchronized void adopt(List<?> exported) {
        if (exported.size() == 3
                && exported.get(0) instanceof Map<?, ?> memory
                && exported.get(1) instanceof Map<?, ?> mappings
                && exported.get(2) instanceof Set<?> reclaimers) {
            loops.forEach(loop -> common.reclaimers.remove(loop.reclaimer));
            common = new Common(
                    (Map<Object, long[]>) memory, (Map<Object, long[]>) mappings, (Set<Runnable>) reclaimers);
            loops.forEach(this::add);
        }
    }

    synchronized void add(UpgradeHost loop) {
        loops.add(loop);
        if (loop.budget.shared) {
            common.reclaimers.add(loop.reclaimer);
        }
    }

    synchronized void remove(UpgradeHost loop) {
        loops.remove(loop);
        common.reclaimers.remove(loop.reclaimer);
    }

    Quota memory(long limit, long peerLimit) {
        return new Quota(limit, peerLimit, common.memory);
    }

    Quota mappings() {
        return new Quota(maxMappings, Limits.peerShareOf(maxMappings), common.mappings);
    }

    /** Asks every loop that draws on the process's memory. */
    void requestIdleRings() {
        common.reclaimers.forEach(Runnable::run);
    }

    Stream<UpgradeHost> loopsOf(Budget group) {
        return loops.stream().filter(loop -> loop.budget == group);
    }

    private void giveBackDescriptors() {
        loops.forEach(UpgradeHost::giveBackDescriptors);
    }
}
