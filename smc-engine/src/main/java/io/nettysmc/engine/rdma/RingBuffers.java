package io.nettysmc.engine.rdma;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.upgrade.Lease;
import io.nettysmc.engine.upgrade.Rollback;
import io.nettysmc.engine.verbs.MemoryRegion;
import io.nettysmc.engine.verbs.ProtectionDomain;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** One connection's RMB and sndbuf, registered with its group's link. Made and destroyed on the setup thread. */
final class RingBuffers implements Closeable {
    /** The two sizes. */
    record Sizes(int rmb, int sndbuf) {
        long total() {
            return (long) rmb + sndbuf;
        }
    }

    final Sizes sizes;
    final MemoryRegion rmb;
    final MemoryRegion sndbuf;
    final Lease lease;

    RingBuffers(ProtectionDomain domain, Sizes sizes, Lease lease) throws IOException {
        this.sizes = sizes;
        this.lease = lease;
        try (Rollback rollback = new Rollback()) {
            rmb = register(domain, sizes.rmb, MemoryRegion.Access.REMOTE_WRITE, rollback);
            sndbuf = register(domain, sizes.sndbuf, MemoryRegion.Access.LOCAL, rollback);
            rollback.commit();
        } catch (IOException e) {
            throw Refusals.explain(e, sizes.total());
        }
    }

    private static MemoryRegion register(ProtectionDomain domain, int size, MemoryRegion.Access access, Rollback undo)
            throws IOException {
        Memory memory = undo.hold(Memory.allocate(size), Memory::unmap);
        return undo.hold(domain.register(memory, access), SetupThread::closeNow);
    }

    @Override
    public void close() throws IOException {
        try {
            for (MemoryRegion region : List.of(rmb, sndbuf)) {
                region.close();
                region.memory().unmap();
            }
        } finally {
            lease.release();
        }
    }
}
