package io.nettysmc.engine.rdma;

import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.ring.Conduit;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.upgrade.Budget;
import io.nettysmc.engine.upgrade.Lease;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * A group's ring buffers, each registered with each of its links. Registering is slow, so those of ended connections
 * are kept for a while. They never serve another group, so no peer can write where another's bytes are.
 */
final class BufferPool {
    private static final int MAX_SPARE = 16;
    private static final long KEEP_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final LinkGroup group;
    private final Loop loop;
    private final Budget budget;
    private final Set<RingBuffers> all = new LinkedHashSet<>();
    private final List<RingBuffers> spare = new ArrayList<>();
    private final SetupThreads setup;
    private final LoopTimer trimTimer;

    BufferPool(LinkGroup group, RdmaFabric fabric) {
        this.group = group;
        this.loop = fabric.loop;
        this.budget = fabric.budget;
        this.setup = fabric.host.setup;
        this.trimTimer = new LoopTimer(group.scope, this::trim);
    }

    /**
     * Gets spare or new buffers of these sizes, or else of the {@code usual} ones. The outcome is reported on the loop,
     * perhaps within this call.
     */
    void take(
            RingBuffers.Sizes sizes,
            RingBuffers.Sizes usual,
            Consumer<RingBuffers> onReady,
            Consumer<IOException> onFailure) {
        Runnable takeUsual = () -> take(usual, usual, onReady, onFailure);
        for (int i = spare.size() - 1; i >= 0; i--) {
            if (spare.get(i).sizes.equals(sizes)) {
                onReady.accept(spare.remove(i));
                return;
            }
        }
        Lease lease;
        try {
            lease = budget.takeMemory(group.key.host(), sizes.total());
        } catch (Refusal e) {
            if (sizes.equals(usual)) {
                onFailure.accept(e);
            } else {
                takeUsual.run();
            }
            return;
        }
        LinkKeys keys = group.links.currentKeys();
        boolean paired = group.links.hasStandby();
        setup.run(
                () -> make(sizes, lease, keys.resources),
                new SetupThreads.Report<>(
                        loop,
                        group.scope,
                        made -> {
                            add(made, keys);
                            onReady.accept(made.buffers);
                        },
                        cause -> {
                            if (group.isEnded()) {
                                onFailure.accept(cause);
                            } else if (group.links.currentKeys() != keys) {
                                take(sizes, usual, onReady, onFailure); // It was the lost link's device that refused.
                            } else if (!sizes.equals(usual)) {
                                takeUsual.run();
                            } else if (paired && cause instanceof Refusal why && why.reason() == Reason.MEMLOCK_LIMIT) {
                                // A connection is worth more than a spare link.
                                group.links.dropStandby(why, takeUsual);
                            } else {
                                onFailure.accept(cause);
                            }
                        },
                        made -> made.buffers.close()));
    }

    private static Registration make(RingBuffers.Sizes sizes, Lease lease, LinkResources link) throws IOException {
        try (Rollback undo = new Rollback()) {
            RingBuffers buffers = undo.hold(new RingBuffers(sizes, lease), RingBuffers::close);
            Registration made = new Registration(buffers, link);
            undo.commit();
            return made;
        }
    }

    private void add(Registration made, LinkKeys keys) {
        all.add(made.buffers);
        keys.add(made.buffers, made);
        for (Link link : group.links.usable()) {
            if (link.keys != keys) {
                register(made.buffers, link);
            }
        }
    }

    /** Registers every ring with a link that has just been added. */
    void registerAll(Link link) {
        all.forEach(buffers -> register(buffers, link));
    }

    /** If this fails the link is given up, so that nobody waits for a key that will not come. */
    private void register(RingBuffers buffers, Link link) {
        setup.run(
                () -> new Registration(buffers, link.resources),
                new SetupThreads.Report<>(
                        loop,
                        group.scope,
                        registration -> {
                            if (all.contains(buffers)) {
                                link.keys.add(buffers, registration);
                                group.onKeysChanged();
                            }
                        },
                        cause -> link.fail(Refusal.of(cause)),
                        Registration::close));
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
        }
    }

    /** See {@link Conduit#charge}. */
    Runnable charge(int bytes) {
        return budget.chargeMemory(group.key.host(), bytes);
    }

    /** Frees the spare buffers. */
    void trim() {
        trimTimer.cancel();
        while (!spare.isEmpty()) {
            destroy(spare.remove(spare.size() - 1));
        }
    }

    private void destroy(RingBuffers buffers) {
        all.remove(buffers);
        group.links.usable().forEach(link -> link.keys.remove(buffers));
        setup.close(buffers);
    }
}
