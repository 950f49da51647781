package io.nettysmc.engine.shm;

import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.loop.IntTable;
import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.loop.Poller;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Finds the connections of one loop that have news. A connection is either <b>polled</b> on every turn, or
 * <b>armed</b>, and left alone until its peer marks it in the link. So a busy pair touches nothing but its own CDCs and
 * rings, and an idle connection costs nothing.
 */
final class ShmPoller implements Poller {
    /** Looks at polled connections that may pass without news for one of them before it is armed. */
    private static final int MAX_QUIET_POLLS = 16_384;

    /** The links that connections hear by, which is one for each peer. */
    private final List<ShmLink> links = new ArrayList<>();

    private final ArrayList<ShmConduit> polled = new ArrayList<>();
    private final IntTable<ShmConduit> bySlot = new IntTable<>();
    private final BitSet taken = new BitSet();
    private final FaultScope scope =
            new FaultScope(cause -> List.copyOf(links).forEach(link -> link.scope.onFault(cause)));

    /** It only ends a sleep, after which the loop polls. */
    private final LoopTimer endOfNap = new LoopTimer(scope, () -> {});

    @Override
    public FaultScope scope() {
        return scope;
    }

    void addLink(ShmLink link) {
        if (!links.contains(link)) {
            links.add(link);
        }
    }

    void removeLink(ShmLink link) {
        links.remove(link);
    }

    /** How many mailboxes each poll and each sleep visits. */
    int polledLinks() {
        return links.size();
    }

    /** Reserves a slot: the number by which peers mark a connection in this loop's mailboxes. */
    int takeSlot() throws Refusal {
        int slot = taken.nextClearBit(0);
        if (slot >= Mailbox.SLOTS) {
            throw new Refusal(
                    Reason.LINK_LIMIT,
                    "One event loop carries at most " + Mailbox.SLOTS
                            + " connections on shared memory. Use more event loops.");
        }
        polled.ensureCapacity(slot + 1); // A poll that threw would cost every connection of the loop.
        taken.set(slot);
        return slot;
    }

    void freeSlot(int slot) {
        taken.clear(slot);
    }

    void add(ShmConduit conduit) {
        bySlot.put(conduit.slot, conduit);
        startPolling(conduit);
    }

    void remove(ShmConduit conduit) {
        bySlot.remove(conduit.slot);
        freeSlot(conduit.slot);
        if (conduit.polled) {
            polled.remove(conduit);
            conduit.polled = false;
        }
    }

    void onMarked(int slot, ShmLink link) {
        ShmConduit conduit = bySlot.get(slot);
        if (conduit != null && conduit.link == link) {
            startPolling(conduit);
        }
    }

    private void startPolling(ShmConduit conduit) {
        if (!conduit.polled) {
            conduit.polled = true;
            conduit.quietPolls = 0;
            polled.add(conduit);
        }
    }

    @Override
    public boolean poll() {
        for (int i = 0; i < links.size(); i++) {
            links.get(i).poll();
        }
        boolean found = false;
        for (int i = polled.size() - 1; i >= 0; i--) {
            ShmConduit conduit = polled.get(i);
            if (isDue(conduit) && look(conduit)) {
                found = true;
                conduit.quietPolls = 0;
            } else if ((conduit.quietPolls += polled.size()) > MAX_QUIET_POLLS) {
                // The more there are, the sooner each is armed, which bounds the time spent on the quiet ones.
                conduit.arm();
                VarHandle.fullFence();
                found |= stopPollingIfQuiet(i);
            }
        }
        return found;
    }

    /** Takes a connection's news, and has the cache misses that follow from it overlap. */
    private boolean look(ShmConduit conduit) {
        if (polled.size() == 1) {
            // There is no other work to hide a miss behind, so the bytes' line is fetched together with the CDC's.
            conduit.prefetchInput();
            return conduit.takeNews();
        }
        if (!conduit.takeNews()) {
            return false;
        }
        conduit.prefetchExchange();
        return true;
    }

    private static boolean isDue(ShmConduit conduit) {
        return !conduit.moderation.isActive() || conduit.moderation.admitsLook(System.nanoTime());
    }

    /**
     * Looks once more at a connection that has just been armed. The peer publishes before it reads our attention word,
     * and we have published that before this look, so either the look finds its news or it signals.
     */
    private boolean stopPollingIfQuiet(int index) {
        ShmConduit conduit = polled.get(index);
        conduit.quietPolls = 0;
        if (conduit.takeNews()) {
            return true;
        }
        conduit.polled = false;
        ShmConduit last = polled.remove(polled.size() - 1);
        if (last != conduit) {
            polled.set(index, last);
        }
        return false;
    }

    @Override
    public boolean arm() {
        for (int i = 0; i < polled.size(); i++) {
            ShmConduit conduit = polled.get(i);
            if (conduit.moderation.wantsNap()) {
                conduit.link.loop.schedule(endOfNap, Moderation.NAP_NANOS);
            } else {
                conduit.arm();
            }
        }
        for (int i = 0; i < links.size(); i++) {
            links.get(i).setAsleep(true);
        }
        VarHandle.fullFence();
        boolean found = false;
        for (int i = polled.size() - 1; i >= 0; i--) {
            Moderation moderation = polled.get(i).moderation;
            if (moderation.wantsNap()) {
                moderation.onNap();
            } else {
                found |= stopPollingIfQuiet(i);
            }
        }
        for (int i = 0; i < links.size(); i++) {
            found |= links.get(i).poll();
        }
        return !found;
    }

    @Override
    public void disarm() {
        endOfNap.cancel();
        for (int i = 0; i < links.size(); i++) {
            links.get(i).setAsleep(false);
        }
    }
}
