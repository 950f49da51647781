package io.nettysmc.engine.shm;

import io.netty.util.collection.IntObjectHashMap;
import io.netty.util.collection.IntObjectMap;
import io.nettysmc.engine.loop.Poller;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Finds the connections of one loop that have news. A connection is either <b>hot</b>, and polled on every turn, or
 * <b>armed</b>, and left alone until its peer marks it in the link. So a busy pair touches nothing but its own CDCs and
 * rings, and an idle connection costs nothing.
 */
final class ShmPoller implements Poller {
    /** Looks at hot connections that may pass without news for one of them before it is armed. */
    private static final int PATIENCE = 16_384;

    private final List<ShmLink> links = new ArrayList<>();
    private final List<ShmConduit> hot = new ArrayList<>();
    private final IntObjectMap<ShmConduit> bySlot = new IntObjectHashMap<>();
    private final BitSet taken = new BitSet();

    List<ShmLink> links() {
        return links;
    }

    /** Reserves this loop's name for a connection. */
    int takeSlot() throws Refusal {
        int slot = taken.nextClearBit(0);
        if (slot >= Mailbox.SLOTS) {
            throw new Refusal(
                    Reason.LINK_LIMIT,
                    "One event loop carries at most " + Mailbox.SLOTS
                            + " connections on shared memory. Use more event loops.");
        }
        taken.set(slot);
        return slot;
    }

    void freeSlot(int slot) {
        taken.clear(slot);
    }

    void add(ShmConduit conduit) {
        bySlot.put(conduit.slot, conduit);
        heat(conduit);
    }

    void remove(ShmConduit conduit) {
        bySlot.remove(conduit.slot);
        freeSlot(conduit.slot);
        if (conduit.hot) {
            hot.remove(conduit);
        }
    }

    void onMarked(int slot, ShmLink link) {
        ShmConduit conduit = bySlot.get(slot);
        if (conduit != null && conduit.link == link) {
            heat(conduit);
        }
    }

    private void heat(ShmConduit conduit) {
        if (!conduit.hot) {
            conduit.hot = true;
            conduit.quietPolls = 0;
            hot.add(conduit);
        }
    }

    @Override
    public boolean poll() {
        for (int i = 0; i < links.size(); i++) {
            links.get(i).poll();
        }
        boolean found = false;
        for (int i = hot.size() - 1; i >= 0; i--) {
            ShmConduit conduit = hot.get(i);
            if (isDue(conduit) && conduit.takeNews()) {
                found = true;
                conduit.quietPolls = 0;
                if (hot.size() > 1) {
                    conduit.prefetch(); // Here the misses of all overlap. In the jobs, each would be waited for.
                }
            } else if ((conduit.quietPolls += hot.size()) > PATIENCE) {
                // The more there are, the sooner each cools, which bounds the time spent on the quiet ones.
                conduit.arm();
                VarHandle.fullFence();
                found |= coolOrKeep(i);
            }
        }
        return found;
    }

    private static boolean isDue(ShmConduit conduit) {
        return !conduit.moderation.isActive() || conduit.moderation.admitsLook(System.nanoTime());
    }

    /**
     * Looks once more at a connection that has just been armed. The peer publishes before it reads our attention word,
     * and we have published that before this look, so either the look finds its news or it signals.
     */
    private boolean coolOrKeep(int index) {
        ShmConduit conduit = hot.get(index);
        conduit.quietPolls = 0;
        if (conduit.takeNews()) {
            return true;
        }
        conduit.hot = false;
        ShmConduit last = hot.remove(hot.size() - 1);
        if (last != conduit) {
            hot.set(index, last);
        }
        return false;
    }

    @Override
    public boolean arm() {
        for (int i = 0; i < hot.size(); i++) {
            hot.get(i).arm();
        }
        for (int i = 0; i < links.size(); i++) {
            links.get(i).setAsleep(true);
        }
        VarHandle.fullFence();
        boolean found = false;
        for (int i = hot.size() - 1; i >= 0; i--) {
            found |= coolOrKeep(i);
        }
        for (int i = 0; i < links.size(); i++) {
            found |= links.get(i).poll();
        }
        return !found;
    }

    @Override
    public void disarm() {
        for (int i = 0; i < links.size(); i++) {
            links.get(i).setAsleep(false);
        }
    }
}
