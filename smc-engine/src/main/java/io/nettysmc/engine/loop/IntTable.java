package io.nettysmc.engine.loop;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A map from small, dense, non-negative numbers, such as descriptors. A look-up allocates nothing. */
public final class IntTable<T> {
    private final List<@Nullable T> values = new ArrayList<>();

    public @Nullable T get(int key) {
        return key < values.size() ? values.get(key) : null;
    }

    /** Makes room for {@code key}, so that {@link #put} allocates nothing. */
    public void reserve(int key) {
        while (values.size() <= key) {
            values.add(null);
        }
    }

    public void put(int key, T value) {
        reserve(key);
        values.set(key, value);
    }

    public void remove(int key) {
        if (key < values.size()) {
            values.set(key, null);
        }
    }
}
