package io.nettysmc.engine.loop;

import org.jspecify.annotations.Nullable;

/**
 * A hash map from numbers, such as descriptors. Its size follows its entries, however large their keys are, and only
 * growing allocates.
 */
public final class IntTable<T> {
    private static final int FIRST_CAPACITY = 16;
    /** 2^32 divided by the golden ratio, which spreads keys that are evenly spaced, as a loop's descriptors are. */
    private static final int SPREAD = 0x9E37_79B9;

    private int[] keys = new int[FIRST_CAPACITY];
    /** At most half full. An entry lies at its key's home, or after it with no gap between. */
    private @Nullable Object[] values = new Object[FIRST_CAPACITY];

    private int size;

    public int size() {
        return size;
    }

    @SuppressWarnings("unchecked")
    public @Nullable T get(int key) {
        return (T) values[find(key)];
    }

    /** Makes room for {@code count} entries in all, so that {@link #put} allocates nothing. */
    public void reserve(int count) {
        if (2 * count <= keys.length) {
            return;
        }
        int[] oldKeys = keys;
        @Nullable Object[] oldValues = values;
        int[] newKeys = new int[Integer.highestOneBit(count - 1) * 4];
        values = new Object[newKeys.length];
        keys = newKeys;
        for (int i = 0; i < oldKeys.length; i++) {
            if (oldValues[i] != null) {
                store(oldKeys[i], oldValues[i]);
            }
        }
    }

    public void put(int key, T value) {
        if (get(key) == null) {
            reserve(size + 1);
            size++;
        }
        store(key, value);
    }

    public void remove(int key) {
        int gap = find(key);
        if (values[gap] == null) {
            return;
        }
        values[gap] = null;
        size--;
        // The gap would hide the entries after it, so they are placed anew.
        for (int i = next(gap); values[i] != null; i = next(i)) {
            Object value = values[i];
            values[i] = null;
            store(keys[i], value);
        }
    }

    private void store(int key, @Nullable Object value) {
        int index = find(key);
        keys[index] = key;
        values[index] = value;
    }

    /** Where {@code key} is, or would be put. */
    private int find(int key) {
        int index = (key * SPREAD) >>> Integer.numberOfLeadingZeros(keys.length - 1);
        while (values[index] != null && keys[index] != key) {
            index = next(index);
        }
        return index;
    }

    private int next(int index) {
        return (index + 1) & (keys.length - 1);
    }
}
