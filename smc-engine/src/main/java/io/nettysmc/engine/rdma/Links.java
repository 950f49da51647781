package io.nettysmc.engine.rdma;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Log;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.wire.LinkEnd;
import io.nettysmc.engine.wire.Llc;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A group's links, and the LLC messages that manage them. The <b>current</b> link carries every connection, and the
 * <b>standby</b> takes over when that fails.
 *
 * <pre>
 *  single --ADD LINK--> paired --current fails--> switching --the peer's DELETE LINK--> single
 *     ^--standby fails----+
 * </pre>
 *
 * Each end sends DELETE LINK only after it has stopped its queue pair, and states how many messages it received there.
 * Connections wait for that before they move. So no late write on the old link can land among newer bytes, and none is
 * repeated into a ring that its owner has finished with.
 */
final class Links {

    private final LinkGroup group;
    private final RdmaFabric fabric;
    private final Loop loop;
    private final SetupThreads setup;
    private final LinkAdder adder;
    private final List<Runnable> afterNextStop = new ArrayList<>(0);

    private @Nullable LinkKeys currentKeys;
    private @Nullable Link current;
    /** It may still have to be confirmed. */
    private @Nullable Link standby;
    /** The link that was current, while switching. */
    private @Nullable Link lost;

    private @Nullable Refusal endCause;

    Links(RdmaFabric fabric, LinkGroup group) {
        this.group = group;
        this.fabric = fabric;
        this.loop = fabric.loop;
        this.adder = new LinkAdder(fabric, group.key, this, group.scope);
        this.setup = fabric.host.setup;
    }

    /** The first link's resources are there, so rings can be registered before it is connected. */
    void prepare(LinkResources first) {
        currentKeys = new LinkKeys(first);
    }

    /** Takes over a connected queue pair, even if it fails: as the first link, or else as the standby. */
    Link add(LinkKeys keys, int number, LinkEnd peer) throws IOException {
        Link link;
        try {
            link = new Link(fabric, group, keys, number, peer);
        } catch (IOException | RuntimeException | Error e) {
            setup.close(keys.resources);
            throw e;
        }
        if (current == null) {
            current = link;
        } else {
            standby = link;
        }
        return link;
    }

    Link current() {
        return requireNonNull(current);
    }

    LinkKeys currentKeys() {
        return requireNonNull(currentKeys);
    }

    /** The link that connections are on. It is down while switching. */
    Link carrier() {
        return lost != null ? lost : current();
    }

    boolean hasStandby() {
        return standby != null;
    }

    /** The links that must know every ring. */
    List<Link> usable() {
        return both().stream().filter(Link::isUsable).toList();
    }

    private List<Link> both() {
        return Stream.of(current, standby).filter(Objects::nonNull).toList();
    }

    /** The key for a CLC message, which always speaks of the first link. 0 once that is gone. */
    int firstKey(RingBuffers buffers) {
        return isOnFirst() ? requireNonNull(currentKeys().get(buffers)).rmb.rkey() : 0;
    }

    /**
     * Whether a CLC message may name {@code buffers}. If it cannot carry their key, it must not overtake the CONFIRM
     * RKEY, or the peer could take the key of an earlier ring at the same address.
     */
    boolean mayOffer(RingBuffers buffers) {
        return isOnFirst() || currentKeys().isKnownToPeer(buffers);
    }

    private boolean isOnFirst() {
        return current == null || current.number == Link.FIRST;
    }

    void send(Llc message) {
        current().send(message);
    }

    /** Runs {@code then} once the standby's resources are on their way to being freed, unless the group is aborted. */
    void dropStandby(Refusal why, Runnable then) {
        if (standby == null || standby.isStopped()) {
            then.run();
        } else {
            afterNextStop.add(then);
            standby.fail(why);
        }
    }

    /** Whether no link is up or will be, although some may still be stopping. */
    boolean isEnding() {
        return endCause != null || (current != null && !current.isUp() && (standby == null || !standby.isUsable()));
    }

    boolean isAnyStopping() {
        return both().stream().anyMatch(Link::isStopping);
    }

    void onLlc(Link from, Llc message) throws IOException {
        if (message instanceof Llc.ConfirmLink confirm) {
            from.confirm(confirm, group.key.client());
            onConfirmed(from);
        } else if (message instanceof Llc.DeleteLink delete) {
            onDeleteLink(from, delete);
        } else if (message instanceof Llc.ConfirmRkey confirm) {
            onConfirmRkey(from, confirm);
        } else if (message instanceof Llc.AddLink add) {
            if (add.isReply()) {
                adder.onReply(add);
            } else {
                adder.onRequest(from, add);
            }
        } else if (message instanceof Llc.DeleteRkey delete && !delete.isReply()) {
            from.send(from.keys.onDeleteRkey(delete));
        }
    }

    private void onConfirmed(Link link) {
        if (link == current) {
            adder.onSingle(true);
            group.onConfirmed();
        } else {
            group.pool.registerAll(link);
        }
    }

    private void onConfirmRkey(Link from, Llc.ConfirmRkey confirm) throws Refusal {
        if (!confirm.isReply()) {
            from.send(from.keys.onConfirmRkey(confirm));
        } else if (confirm.refused() && from.number != Link.FIRST) {
            throw Refusals.LINK_WITHDRAWN;
        } else {
            from.keys.onAnswered(confirm.rkey());
        }
        group.onKeysChanged();
    }

    private void onDeleteLink(Link from, Llc.DeleteLink delete) throws Refusal {
        if (delete.allLinks()) {
            throw Refusals.GROUP_DELETED;
        }
        Link named = Stream.of(lost, current, standby)
                .filter(link -> link != null && link.number == delete.linkNumber())
                .findFirst()
                .orElse(null);
        if (named != null) {
            named.onDeletedByPeer(delete);
            finishSwitching();
        } else if (!delete.isReply()) {
            from.send(delete.reply(Llc.DeleteLink.NO_SUCH_LINK));
        }
    }

    /** The link is dead, and all that arrived on it has been reported. */
    void onLinkDown(Link link, Refusal why) {
        setup.close(link.resources);
        carryOnWithout(link, why);
        List<Runnable> waiting = List.copyOf(afterNextStop);
        afterNextStop.clear();
        waiting.forEach(Runnable::run);
    }

    private void carryOnWithout(Link link, Refusal why) {
        Link survivor = link == current ? standby : current;
        boolean concernsGroup = why.isFatal() || why == Refusals.GROUP_DELETED;
        if (endCause != null || concernsGroup || survivor == null || !survivor.isUsable()) {
            if (why.isFatal() && endCause != null) {
                endCause = why;
            }
            end(why);
            return;
        }
        boolean failed = why.reason() == Reason.LINK_FAILED && link.isConfirmed();
        if (failed) {
            loop.counters().increment(Counter.LINK_FAILURES);
            Log.info("Of the two links to " + group.key.host().getHostAddress() + ", the one on "
                    + link.resources.port.name() + " is lost. " + why.sentence());
        }
        standby = null;
        if (link == current) {
            lost = link;
            current = survivor;
            currentKeys = survivor.keys;
        } else {
            adder.onSingle(failed);
        }
        survivor.send(link.deleteLink());
        finishSwitching();
    }

    /** Moves the connections, if both ends have stopped the lost link. */
    private void finishSwitching() {
        Link old = lost;
        Llc.DeleteLink peers = old == null ? null : old.peerDeleteLink();
        if (old == null || peers == null || endCause != null) {
            return;
        }
        if (!old.sends.settle(peers.received())) {
            end(Refusal.violation("a DELETE LINK counts messages that were never sent"));
            return;
        }
        lost = null;
        loop.counters().increment(Counter.FAILOVERS);
        adder.onSingle(true);
        group.moveTo(current());
    }

    /** Takes every link down. The group hears of it when all that arrived on them has been reported. */
    void end(Refusal why) {
        if (endCause == null) {
            endCause = why;
            adder.stop();
            both().forEach(link -> link.fail(why));
        }
        if (both().stream().allMatch(Link::isStopped)) {
            group.onEnded(endCause, current != null);
        }
    }

    /** Stops every link without taking what has arrived, and reports nothing. It is safe to call again. */
    void abort() {
        endCause = Refusals.FATAL_FAULT;
        adder.stop();
        for (Link link : both()) {
            link.abort();
            setup.close(link.resources);
        }
    }
}
