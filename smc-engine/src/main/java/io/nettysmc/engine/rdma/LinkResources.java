package io.nettysmc.engine.rdma;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.upgrade.Lease;
import io.nettysmc.engine.verbs.Adapters;
import io.nettysmc.engine.verbs.Endpoint;
import io.nettysmc.engine.verbs.MessageLayout;
import io.nettysmc.engine.verbs.Port;
import io.nettysmc.engine.verbs.Post;
import io.nettysmc.engine.wire.LinkEnd;
import java.io.Closeable;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** The endpoint of one link and the memory of its messages, made and destroyed on the setup thread. */
final class LinkResources implements Closeable {
    /** A message has room for a CDC with its payload, and for any LLC message that is exchanged. */
    static final MessageLayout LAYOUT =
            new MessageLayout(/* slots= */ 32, /* receives= */ 96, /* receiveBatch= */ 8, /* messageSize= */ 256);

    private static final int MIN_SLOTS = 2;
    private static final int MIN_BATCHES = 4;

    final Port port;
    final Memory messages;
    final Endpoint endpoint;
    final Post[] slots;

    /** The number of receives, all of which are posted from the start. */
    final int numReceives;

    /** Whether rings are registered for relaxed PCIe ordering. */
    final boolean relaxedOrdering;

    /** {@link Adapters#lockableBytes}, for the loop, which may not ask. */
    final long lockableBytes;

    final int psn = ThreadLocalRandom.current().nextInt(1 << 24);

    /** Only the setup thread uses this. */
    final Set<Registration> registrations = new LinkedHashSet<>();

    private final Lease lease;

    /** Takes over {@code lease}, even if it fails. */
    LinkResources(RdmaFabric fabric, Port port, Lease lease) throws IOException {
        this.port = port;
        this.relaxedOrdering = fabric.settings.relaxedOrdering();
        Adapters adapters = fabric.host.adapters;
        try (Rollback rollback = new Rollback()) {
            this.lease = rollback.hold(lease, Lease::release);
            lockableBytes = adapters.lockableBytes();
            messages = rollback.hold(Memory.allocate(LAYOUT.size()), Memory::unmap);
            endpoint = rollback.hold(adapters.open(port, fabric, messages, LAYOUT), SetupThreads::closeNow);
            slots = endpoint.slots().toArray(Post[]::new);
            numReceives = endpoint.numReceiveBatches() * LAYOUT.receiveBatch();
            if (slots.length < MIN_SLOTS || endpoint.numReceiveBatches() < MIN_BATCHES) {
                throw new Refusal(
                        Reason.RDMA_UNAVAILABLE,
                        port.device() + " grants too small a queue pair: " + slots.length + " sends and " + numReceives
                                + " receives.");
            }
            for (int batch = 0; batch < endpoint.numReceiveBatches(); batch++) {
                endpoint.postReceives(batch);
            }
            rollback.commit();
        }
    }

    /** This end, as CLC and LLC describe it. */
    LinkEnd end() {
        return new LinkEnd(port.gid(), port.mac(), endpoint.qpNumber(), psn, port.mtuCode());
    }

    /** The endpoint goes before the memory, so that the device has stopped using that. A second call does nothing. */
    @Override
    public void close() {
        List.copyOf(registrations).forEach(Registration::close);
        SetupThreads.closeNow(endpoint);
        messages.unmap();
        lease.release();
    }
}
