package io.nettysmc.engine.verbs;

import com.ibm.disni.verbs.IbvMr;
import io.nettysmc.engine.linux.Memory;
import java.io.IOException;

/** Memory that a device may use. It does not own the memory: close the region first, and then unmap. */
public final class MemoryRegion implements Region {
    private final ProtectionDomain domain;
    private final Memory memory;
    private final IbvMr region;

    /** Who may write to a region. No peer may ever read one. */
    public enum Access {
        LOCAL,
        REMOTE_WRITE
    }

    MemoryRegion(ProtectionDomain domain, Memory memory, IbvMr region) {
        this.domain = domain;
        this.memory = memory;
        this.region = region;
    }

    @Override
    public Memory memory() {
        return memory;
    }

    @Override
    public int lkey() {
        return region.getLkey();
    }

    @Override
    public int rkey() {
        return region.getRkey();
    }

    /** Revokes the keys: once this returns, no peer can write here. Any one thread may call it. */
    @Override
    public void close() throws IOException {
        if (region.isOpen()) {
            try {
                region.deregMr().execute();
            } finally {
                domain.childClosed();
            }
        }
    }
}
