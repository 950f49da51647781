package io.nettysmc.engine.upgrade;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The ring memory in use by all groups that have no budget of their own. A process may have several copies of the
 * engine, such as the agent's and the channel's, so what they have in common is made of the JDK's types. Thread-safe.
 */
public final class ProcessBudget {
    public static final ProcessBudget INSTANCE = new ProcessBudget();

    /** @param copies for each copy, what sets its loops looking for idle rings */
    private record Common(Map<Object, long[]> byPeer, AtomicLong used, AtomicLong mappings, Set<Runnable> copies) {}

    /** The loops of this copy that draw on it. */
    final List<Reclaimer> reclaimers = new CopyOnWriteArrayList<>();

    private volatile Common common =
            new Common(new HashMap<>(), new AtomicLong(), new AtomicLong(), new CopyOnWriteArraySet<>());

    ProcessBudget() {}

    /** What another copy gives to {@link #adopt}. */
    public List<Object> export() {
        Common now = common;
        return List.of(now.byPeer, now.used, now.mappings, now.copies);
    }

    /** Draws on another copy's counts from now on. Memory that is taken already goes back to where it was counted. */
    @SuppressWarnings("unchecked")
    public void adopt(List<?> exported) {
        if (exported.size() == 4
                && exported.get(0) instanceof Map<?, ?> byPeer
                && exported.get(1) instanceof AtomicLong used
                && exported.get(2) instanceof AtomicLong mappings
                && exported.get(3) instanceof Set<?> copies) {
            common = new Common((Map<Object, long[]>) byPeer, used, mappings, (Set<Runnable>) copies);
        }
    }

    /** Lets other copies ask for this one's idle rings. Returns what ends that, and so lets go of its classes. */
    public Runnable offerIdleRings() {
        Set<Runnable> copies = common.copies;
        Runnable request = this::requestHere;
        Runnable withdraw = () -> copies.remove(request);
        copies.add(request);
        return withdraw;
    }

    Quota quota(long limit, long peerLimit) {
        Common now = common;
        return new Quota(limit, peerLimit, now.byPeer, now.used);
    }

    /** Counts one more mapping, or returns null if there are {@code limit} already. All groups draw on these. */
    @Nullable
    Lease takeMapping(long limit) {
        AtomicLong mappings = common.mappings;
        Lease lease = new Lease(mappings::decrementAndGet);
        return mappings.getAndUpdate(count -> count < limit ? count + 1 : count) < limit ? lease : null;
    }

    long used() {
        return common.used.get();
    }

    void requestIdleRings() {
        requestHere();
        common.copies.forEach(Runnable::run);
    }

    private void requestHere() {
        reclaimers.forEach(Reclaimer::request);
    }
}
