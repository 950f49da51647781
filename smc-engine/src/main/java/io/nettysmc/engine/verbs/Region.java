package io.nettysmc.engine.verbs;

import io.nettysmc.engine.linux.Memory;
import java.io.Closeable;
import java.util.Objects;

/** Memory that is registered with an {@link Endpoint}. {@link MemoryRegion} gives the contracts. */
public interface Region extends Closeable {
    Memory memory();

    default long address() {
        return memory().address();
    }

    int lkey();

    int rkey();

    /** Checks the range and that it is mapped: an inline request is copied by the processor, which checks no key. */
    default long addressOf(int offset, int length) {
        return address()
                + Objects.checkFromIndexSize(offset, length, memory().buffer().capacity());
    }
}
