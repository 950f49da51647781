package io.nettysmc.engine.rdma;

import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Traffic;
import io.nettysmc.engine.upgrade.Budget;
import io.nettysmc.engine.upgrade.Negotiation;

/**
 * Chooses the sizes of this end's rings for one connection. At most a ring's bytes pass in each round trip, so a
 * direction that has carried bulk gets a large one, unless a socket option sizes it.
 */
final class RingSizing {
    /** A direction counts as bulk once it has carried this much. */
    private static final int BULK_BYTES = 32 * 1024;

    /** It must also have carried this much for each read and write, since small ones go on during a handshake. */
    private static final int BULK_BYTES_PER_TRANSFER = 4096;

    /** Large rings go only to the first of so many parts of the locked memory, so that they crowd out no connection. */
    private static final int LOCKABLE_PARTS = 8;

    /** The sizes without regard to the traffic. */
    final RingBuffers.Sizes usual;

    private final Budget budget;
    private final Negotiation negotiation;

    RingSizing(Budget budget, Negotiation negotiation) {
        this.budget = budget;
        this.negotiation = negotiation;
        this.usual =
                sizes(budget.ringSizes().defaultRingSize(), budget.ringSizes().defaultRingSize());
    }

    /** The sizes that suit the traffic so far, in a process that may lock so many bytes. */
    RingBuffers.Sizes wanted(long lockableBytes) {
        Traffic traffic = negotiation.connection().traffic();
        RingBuffers.Sizes wanted =
                sizes(sizeFor(traffic.bytesRead(), traffic), sizeFor(traffic.bytesWritten(), traffic));
        boolean fits = budget.use().pooledMemory() + wanted.total() <= lockableBytes / LOCKABLE_PARTS;
        return fits && negotiation.largeRingsPay() ? wanted : usual;
    }

    private int sizeFor(long bytes, Traffic traffic) {
        boolean bulk = bytes >= Math.max(BULK_BYTES, traffic.numTransfers() * BULK_BYTES_PER_TRANSFER);
        return bulk ? budget.ringSizes().bulkRingSize() : budget.ringSizes().defaultRingSize();
    }

    /** These sizes, but where a socket option names another. */
    private RingBuffers.Sizes sizes(int rmb, int sndbuf) {
        SocketSettings settings = negotiation.connection().settings();
        return new RingBuffers.Sizes(choose(settings.receiveBufferSize, rmb), choose(settings.sendBufferSize, sndbuf));
    }

    private int choose(int option, int otherwise) {
        return option == 0 ? otherwise : budget.limits().fit(option);
    }
}
