package io.nettysmc.engine.stream;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.ring.Rings;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Accepted bytes that must be sent again. They end where the application's next byte begins. */
final class Backlog {
    private @Nullable Memory memory;
    private @Nullable Runnable onCleared;
    private int position;

    boolean isEmpty() {
        return memory == null;
    }

    int size() {
        return memory == null ? 0 : memory.size() - position;
    }

    /** The address of the first byte. There must be one. */
    long address() {
        return requireNonNull(memory).address() + position;
    }

    /** Puts the ring's unconfirmed bytes, of which there must be some, before those that are here. */
    void prependUnconfirmed(Rings rings) throws IOException {
        Memory joined = Memory.allocate(rings.tx.unconfirmed() + size());
        rings.tx.copyUnconfirmed(joined.address());
        if (!isEmpty()) {
            joined.copyIn(rings.tx.unconfirmed(), address(), size());
        }
        clear();
        memory = joined;
    }

    /** Takes over all of {@code bytes}, and runs {@code then} once they are gone. It must be empty. */
    void fill(Memory bytes, Runnable then) {
        memory = bytes;
        onCleared = then;
    }

    /** Drops the first {@code count} bytes. */
    void skip(int count) {
        position += count;
        if (size() == 0) {
            clear();
        }
    }

    void clear() {
        if (memory != null) {
            memory.unmap();
            memory = null;
        }
        position = 0;
        Runnable then = onCleared;
        onCleared = null;
        if (then != null) {
            then.run();
        }
    }
}
