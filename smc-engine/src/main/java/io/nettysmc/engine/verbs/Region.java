package io.nettysmc.engine.verbs;

import io.nettysmc.engine.linux.Memory;
import java.io.Closeable;
import java.util.Objects;

/** Memory of an {@link Endpoint}. Once the region is closed no peer can write there, and it may be unmapped. */
public interface Region extends Closeable {
    /** Who may write to a region. No peer may ever read one. */
    enum Access {
        LOCAL,
        REMOTE_WRITE
    }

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
