package io.nettysmc.engine.rdma;

import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.verbs.Region;
import io.nettysmc.engine.verbs.Region.Access;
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
        // Relaxed ordering is safe, since a reader learns of bytes only from a completion, and no two writes to the
        // same bytes are ever in flight.
        Access remote = link.relaxedOrdering ? Access.RELAXED_REMOTE_WRITE : Access.REMOTE_WRITE;
        Access local = link.relaxedOrdering ? Access.RELAXED_LOCAL : Access.LOCAL;
        try (Rollback undo = new Rollback()) {
            rmb = undo.hold(link.endpoint.register(buffers.rmb, remote), SetupThreads::closeNow);
            sndbuf = link.endpoint.register(buffers.sndbuf, local);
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
