package io.nettysmc.agent.emulation;

import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the agent knows of some of the process's descriptors. Any thread; a look-up takes no lock. */
final class DescriptorTable<T> {
    private volatile AtomicReferenceArray<@Nullable T> entries = new AtomicReferenceArray<>(1024);

    @Nullable
    T get(int fd) {
        AtomicReferenceArray<@Nullable T> current = entries;
        return fd >= 0 && fd < current.length() ? current.get(fd) : null;
    }

    /** Adds the entry unless another thread has come first, and returns the one that is there. */
    synchronized T add(int fd, T entry) {
        T first = get(fd);
        if (first != null) {
            return first;
        }
        if (fd >= entries.length()) {
            AtomicReferenceArray<@Nullable T> larger = new AtomicReferenceArray<>(2 * fd);
            for (int i = 0; i < entries.length(); i++) {
                larger.set(i, entries.get(i));
            }
            entries = larger;
        }
        entries.set(fd, entry);
        return entry;
    }

    void forEach(Consumer<T> action) {
        for (int fd = 0; fd < entries.length(); fd++) {
            T entry = get(fd);
            if (entry != null) {
                action.accept(entry);
            }
        }
    }

    /** Does nothing if the number has passed to another entry. */
    synchronized void remove(int fd, T entry) {
        if (get(fd) == entry) {
            entries.set(fd, null);
        }
    }
}
