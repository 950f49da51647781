package io.nettysmc.engine.upgrade;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An amount that loops draw on, limited in all and per peer. Thread-safe, and used only when setting up. */
final class Quota {
    private final long limit;
    private final long peerLimit;
    /** An array holds each amount, so that giving back allocates nothing. */
    private final Map<Object, long[]> byPeer = new HashMap<>();

    private long used;

    Quota(long limit, long peerLimit) {
        this.limit = limit;
        this.peerLimit = peerLimit;
    }

    synchronized long used() {
        return used;
    }

    synchronized Map<Object, Long> byPeer() {
        Map<Object, Long> copy = new HashMap<>();
        byPeer.forEach((peer, held) -> copy.put(peer, held[0]));
        return copy;
    }

    synchronized @Nullable Lease take(Object peer, long amount) {
        long held = byPeer.containsKey(peer) ? byPeer.get(peer)[0] : 0;
        if (amount > limit - used || amount > peerLimit - held) {
            return null;
        }
        Lease lease = new Lease(() -> subtract(peer, amount));
        add(peer, amount);
        return lease;
    }

    /** Returns what gives it back, which must run once. */
    Runnable force(Object peer, long amount) {
        Runnable giveBack = () -> subtract(peer, amount);
        add(peer, amount);
        return giveBack;
    }

    private synchronized void add(Object peer, long amount) {
        byPeer.computeIfAbsent(peer, absent -> new long[1])[0] += amount;
        used += amount;
    }

    private synchronized void subtract(Object peer, long amount) {
        long[] held = byPeer.get(peer);
        used -= amount;
        if (held != null) {
            held[0] -= amount;
            if (held[0] == 0) {
                byPeer.remove(peer);
            }
        }
    }
}
