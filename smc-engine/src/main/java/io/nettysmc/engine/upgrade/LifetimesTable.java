package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.rendezvous.Endpoints;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The {@link Lifetimes} of the listeners and destinations that one group of loops has served. Any thread. */
final class LifetimesTable {
    /** Beyond this many entries, all are forgotten. Those that matter are busy, and are soon learnt again. */
    private static final int MAX_ENTRIES = 1024;

    private record Key(InetSocketAddress server, boolean client) {}

    private final Map<Key, Lifetimes> known = new ConcurrentHashMap<>();

    Lifetimes of(Endpoints ends) {
        if (known.size() > MAX_ENTRIES) {
            known.clear();
        }
        return known.computeIfAbsent(
                new Key(ends.client() ? ends.remote() : ends.local(), ends.client()), absent -> new Lifetimes());
    }
}
