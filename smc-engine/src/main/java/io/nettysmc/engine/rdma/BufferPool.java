package io.nettysmc.engine.rdma;

import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.Timer;
import io.nettysmc.engine.ring.Conduit;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.upgrade.Budget;
import io.nettysmc.engine.upgrade.Lease;
import io.nettysmc.engine.verbs.ProtectionDomain;
import io.nettysmc.engine.wire.Llc;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * A group's ring buffers. Registering is slow, so those of ended connections are kept for a while. They never serve
 * another group, so no peer can write where another's bytes are.
 */
final class BufferPool {
    private static final int MAX_SPARE = 16;
    private static final long KEEP_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final LinkGroup group;
    private final Loop loop;
    private final Budget budget;
    private final List<RingBuffers> spare = new ArrayList<>();
    private final Timer trimTimer = new Timer(this::trim);

    /** Spare, in use, and being made. */
    private int count;

    BufferPool(LinkGroup group, Loop loop, Budget budget) {
        this.group = group;
        this.loop = loop;
        this.budget = budget;
    }

    /** Whether no buffers exist or are being made. */
    boolean isEmpty() {
        return count == 0;
    }

    /** Reports on the loop, perhaps at once. */
    void take(
            ProtectionDomain domain,
            RingBuffers.Sizes sizes,
            Consumer<RingBuffers> onReady,
            Consumer<IOException> onFailure)
            throws Refusal {
        for (int i = spare.size() - 1; i >= 0; i--) {
            if (spare.get(i).sizes.equals(sizes)) {
                onReady.accept(spare.remove(i));
                return;
            }
        }
        Lease lease = budget.takeMemory(group.key.host(), sizes.total());
        count++;
        SetupThread.run(
                loop,
                () -> new RingBuffers(domain, sizes, lease),
                buffers -> {
                    group.tell(Llc.ConfirmRkey.request(buffers.rmb.rkey(), buffers.rmb.address()));
                    onReady.accept(buffers);
                },
                cause -> {
                    count--;
                    lease.release();
                    onFailure.accept(cause);
                    group.disposeIfUnused();
                },
                SetupThread::closeNow);
    }

    /** Takes back buffers that the peer can no longer write, and that no post refers to. */
    void giveBack(RingBuffers buffers) {
        if (spare.size() < MAX_SPARE && !group.isEnded()) {
            spare.add(buffers);
            if (!trimTimer.isScheduled()) {
                loop.schedule(trimTimer, KEEP_NANOS);
            }
        } else {
            destroy(buffers);
            group.disposeIfUnused();
        }
    }

    /** See {@link Conduit#charge}. */
    Lease charge(int bytes) {
        return budget.chargeMemory(group.key.host(), bytes);
    }

    /** Frees the spare buffers. */
    void trim() {
        trimTimer.cancel();
        spare.forEach(this::destroy);
        spare.clear();
    }

    private void destroy(RingBuffers buffers) {
        count--;
        group.tell(Llc.DeleteRkey.request(buffers.rmb.rkey()));
        SetupThread.close(buffers);
    }
}
