package io.nettysmc.engine.rdma;

import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.verbs.Region;
import java.io.Closeable;
import java.io.IOException;

/**
 * One connection's buffers as one link's device knows them. It is made on the setup thread, and closed there by
 * whichever of the two goes first.
 */
final class Registration implements Closeable {
    final RingBuffers buffers;
    final Region rmb;
    final Region sndbuf;

    private final LinkResources link;

    Registration(RingBuffers buffers, LinkResources link) throws IOException {
        this.buffers = buffers;
        this.link = link;
        try (Rollback undo = new Rollback()) {
            rmb = undo.hold(link.endpoint.register(buffers.rmb, Region.Access.REMOTE_WRITE), SetupThreads::closeNow);
            sndbuf = link.endpoint.register(buffers.sndbuf, Region.Access.LOCAL);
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
        SetupThreads.closeNow(rmb);
        SetupThreads.closeNow(sndbuf);
    }
}
