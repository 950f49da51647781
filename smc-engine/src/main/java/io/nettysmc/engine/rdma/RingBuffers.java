package io.nettysmc.engine.rdma;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.upgrade.Lease;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** One connection's RMB and sndbuf. They outlive any one link, and are made and destroyed on the setup thread. */
final class RingBuffers implements Closeable {
    /** The sizes of the two rings, in bytes. */
    record Sizes(int rmb, int sndbuf) {
        long total() {
            return (long) rmb + sndbuf;
        }
    }

    final Sizes sizes;
    final Memory rmb;
    final Memory sndbuf;
    /** Only the setup thread uses this. A loop asks a link's {@link LinkKeys} instead. */
    final List<Registration> registrations = new ArrayList<>();

    private final Lease lease;

    /** Takes over {@code lease}, even if it fails. */
    RingBuffers(Sizes sizes, Lease lease) throws IOException {
        this.sizes = sizes;
        try (Rollback undo = new Rollback()) {
            this.lease = undo.hold(lease, Lease::release);
            rmb = undo.hold(Memory.allocate(sizes.rmb), Memory::unmap);
            sndbuf = Memory.allocate(sizes.sndbuf);
            undo.commit();
        }
    }

    @Override
    public void close() {
        List.copyOf(registrations).forEach(Registration::close);
        rmb.unmap();
        sndbuf.unmap();
        lease.release();
    }
}
