package io.nettysmc.engine.verbs;

import io.nettysmc.engine.linux.Memory;
import java.io.Closeable;
import java.util.Objects;

/** Memory of an {@link Endpoint}. Once the region is closed no peer can write there, and it may be unmapped. */
public interface Region extends Closeable {
    /**
     * Who may write to a region. No peer may ever read one. With relaxed PCIe ordering, writes may land in any order,
     * but all before a later completion. Where the kernel lacks that, libibverbs ignores it.
     */
    enum Access {
        LOCAL(/* remote= */ false, /* relaxed= */ false),
        REMOTE_WRITE(/* remote= */ true, /* relaxed= */ false),
        RELAXED_LOCAL(/* remote= */ false, /* relaxed= */ true),
        RELAXED_REMOTE_WRITE(/* remote= */ true, /* relaxed= */ true);

        private static final int IBV_ACCESS_LOCAL_WRITE = 1;
        private static final int IBV_ACCESS_REMOTE_WRITE = 2;
        private static final int IBV_ACCESS_RELAXED_ORDERING = 1 << 20;

        final int flags;

        Access(boolean remote, boolean relaxed) {
            flags = IBV_ACCESS_LOCAL_WRITE
                    | (remote ? IBV_ACCESS_REMOTE_WRITE : 0)
                    | (relaxed ? IBV_ACCESS_RELAXED_ORDERING : 0);
        }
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
