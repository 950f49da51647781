package io.nettysmc.engine.shm;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The outlets that the loops of one group share. Thread-safe, and used only when setting up. */
final class Outlets {
    /** Tells this group from the process's others. The kernel vouches for the process. */
    final long groupId = ThreadLocalRandom.current().nextLong();

    private final Map<ShmLink.Key, Outlet> byKey = new ConcurrentHashMap<>();

    /** Offers {@code outlet} to all loops, unless its key has one that the peer still hears. Returns whether it did. */
    boolean offer(Outlet outlet) {
        Outlet earlier = byKey.putIfAbsent(outlet.key, outlet);
        return earlier == null || (!earlier.isHeard() && (byKey.replace(outlet.key, earlier, outlet) || offer(outlet)));
    }

    /** Returns an outlet that the caller must release, or null if there is none. */
    @Nullable
    Outlet retain(ShmLink.Key key) {
        Outlet outlet = byKey.get(key);
        return outlet != null && outlet.isHeard() && outlet.retain() ? outlet : null;
    }

    void remove(Outlet outlet) {
        byKey.remove(outlet.key, outlet);
    }

    /** Makes up for a ring that the kernel had no means for. A needless ring does no harm. */
    boolean ringAll() {
        boolean done = true;
        for (Outlet outlet : byKey.values()) {
            done &= outlet.ringUnlessFreed();
        }
        return done;
    }
}
