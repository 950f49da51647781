package io.nettysmc.engine.ring;

import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.StreamPath;

/** The traits of the conduits in tests, modelled on those of the two fabrics. */
public final class TestTraits {
    public static final ConduitTraits DIRECT = new ConduitTraits(
            StreamPath.SHARED_MEMORY,
            true,
            10_000_000,
            Counter.SHARED_MEMORY_BYTES_SENT,
            Counter.SHARED_MEMORY_BYTES_RECEIVED);
    public static final ConduitTraits REMOTE = new ConduitTraits(
            StreamPath.RDMA, false, 200_000_000, Counter.RDMA_BYTES_SENT, Counter.RDMA_BYTES_RECEIVED);

    private TestTraits() {}
}
