package io.nettysmc.engine.rdma;

import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.verbs.MemoryRegion;
import java.io.Closeable;
import java.io.IOException;

/**
 * One connection's buffers as one link's device knows them. It is made on the setup thread, and closed there by
 * whichever of the two goes first.
 */
final class Registration implements Closeable {
    final MemoryRegion rmb;
    final MemoryRegion sndbuf;

    private final RingBuffers buffers;
    private final LinkResources link;

    Registration(RingBuffers buffers, LinkResources link) throws IOException {
        this.buffers = buffers;
        this.link = link;
        try (Rollback undo = new Rollback()) {
            rmb = undo.hold(link.domain.register(buffers.rmb, MemoryRegion.Access.REMOTE_WRITE), SetupThread::closeNow);
            sndbuf = link.domain.register(buffers.sndbuf, MemoryRegion.Access.LOCAL);
            undo.commit();
        } catch (IOException e) {
            throw Refusals.explain(e, buffers.sizes.total());
        }
        buffers.registrations.add(this);
        link.registrations.add(this);
    }

    @Override
    public void close() {
        buffers.registrations.remove(this);
        link.registrations.remove(this);
        SetupThread.closeNow(rmb);
        SetupThread.closeNow(sndbuf);
    }
}
