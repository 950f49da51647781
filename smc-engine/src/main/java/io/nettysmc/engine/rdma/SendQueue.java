package io.nettysmc.engine.rdma;

import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Counters;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.verbs.Post;
import io.nettysmc.engine.wire.Cdc;
import io.nettysmc.engine.wire.Llc;
import java.io.IOException;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * A link's send slots and credits, and those who wait for them. Slots are used in a ring, and the number of a post is
 * its work request's id, so one completion frees every slot up to its own.
 */
final class SendQueue {
    /** At least one post in this many is signalled, even if nobody waits for it, so that slots come back. */
    private static final int SIGNAL_EVERY = 8;
    /** A peer that asks for answers and returns no credits is cut off at this many. */
    private static final int MAX_QUEUED_LLC = 4096;
    /** In place of a count of bytes: nobody waits for this post. */
    static final long UNAWAITED = -1;

    /** A conduit's place in the line for slots and credits. */
    enum Turn {
        NONE,
        WAITING,
        GRANTED
    }

    final Credits credits = new Credits();

    private final LinkResources resources;
    private final Counters counters;
    private final Cdc cdc = new Cdc();
    private final int signalEvery;
    /**
     * For each slot in use, whose numbered CDC it holds, and how many bytes its completion will confirm. Their number
     * is a power of two, which spares each post several divisions.
     */
    private final @Nullable RdmaConduit[] senders;

    private final long[] counts;
    private final ArrayDeque<Llc> llcs = new ArrayDeque<>();
    private final ArrayDeque<RdmaConduit> waiters = new ArrayDeque<>();

    // Numbers of posts: completed <= signalled <= posted.
    private long completed;
    private long signalled;
    private long posted;

    SendQueue(LinkResources resources, Counters counters) {
        this.resources = resources;
        this.counters = counters;
        this.senders = new RdmaConduit[Integer.highestOneBit(resources.slots.length)];
        this.counts = new long[senders.length];
        this.signalEvery = Math.min(SIGNAL_EVERY, senders.length);
        credits.onPosted(resources.numReceives);
    }

    private int freeSlots() {
        return senders.length - (int) (posted - completed);
    }

    private int room() {
        return Math.min(freeSlots(), credits.spendable());
    }

    /** Whether {@code conduit} may post now. */
    boolean admits(RdmaConduit conduit) {
        return room() > 0 && (conduit.turn == Turn.GRANTED || (waiters.isEmpty() && llcs.isEmpty()));
    }

    /** Puts {@code conduit} at the back of the line, unless it is in it. */
    void enqueue(RdmaConduit conduit) {
        if (conduit.turn != Turn.WAITING) {
            conduit.turn = Turn.WAITING;
            waiters.add(conduit);
            counters.increment(freeSlots() > 0 && room() == 0 ? Counter.CREDIT_WAITS : Counter.SLOT_WAITS);
        }
    }

    /** The slot of the next post, for staging its writes. */
    Post nextSlot() {
        return resources.slots[index(posted)];
    }

    /** The next post's message, started as a CDC that spends a credit and returns those that are due. */
    Cdc nextCdc(int token, int sequence) {
        return cdc.wrap(resources.messages.buffer(), LinkResources.LAYOUT.slotOffset(index(posted)))
                .start(token, sequence, credits.spendAndAnnounce());
    }

    /**
     * Posts the staged writes, and the CDC with a payload of so many bytes. A {@code sender} is told when its first
     * {@code count} bytes are there, unless that is {@link #UNAWAITED}.
     */
    void postCdc(@Nullable RdmaConduit sender, long count, int payload) throws IOException {
        senders[index(posted)] = sender;
        counts[index(posted)] = count;
        post(Cdc.LENGTH + payload, count != UNAWAITED);
    }

    private void post(int length, boolean awaited) throws IOException {
        Post slot = nextSlot();
        posted++;
        boolean signal = awaited || posted - signalled >= signalEvery;
        if (signal) {
            signalled = posted;
        }
        int requests = slot.send(length, posted, Post.SOLICITED | (signal ? Post.SIGNALLED : 0));
        counters.increment(Counter.RDMA_POSTS);
        counters.add(Counter.RDMA_WRITES, requests - 1);
    }

    private int index(long post) {
        return (int) post & (senders.length - 1);
    }

    void queue(Llc message) throws Refusal {
        if (llcs.size() >= MAX_QUEUED_LLC) {
            throw Refusal.violation("it returns no credits for the link's own messages");
        }
        llcs.add(message);
    }

    /**
     * Uses the room that there is: for the link's own messages, then for each waiter in turn. Returns whether any was
     * served.
     */
    boolean serve() throws IOException {
        while (!llcs.isEmpty() && room() > 0) {
            credits.spend();
            byte[] message = llcs.remove().encode();
            resources.messages.buffer().put(LinkResources.LAYOUT.slotOffset(index(posted)), message);
            post(message.length, true);
        }
        int turns = Math.min(room(), waiters.size());
        for (int i = 0; i < turns && !waiters.isEmpty(); i++) {
            RdmaConduit conduit = waiters.remove();
            conduit.turn = Turn.GRANTED;
            conduit.resume();
        }
        return turns > 0;
    }

    /** Returns credits in a message of their own, if enough are due. */
    void announceCredits() throws IOException {
        if (credits.isAnnouncementDue() && freeSlots() > 0) {
            nextCdc(Cdc.CREDIT_ONLY_TOKEN, 0);
            postCdc(null, UNAWAITED, 0);
            counters.increment(Counter.RDMA_CREDIT_MESSAGES);
        }
    }

    /** The post numbered {@code number} has completed, and so have all before it. */
    void onCompleted(long number) {
        while (completed < number) {
            int slot = index(completed++);
            RdmaConduit sender = senders[slot];
            senders[slot] = null;
            if (sender != null && counts[slot] != UNAWAITED) {
                sender.onCompleted(counts[slot]);
            }
        }
    }

    /** Whether a completion is to come. */
    boolean isInFlight() {
        return completed < signalled;
    }

    /** Whether all that was queued has been sent, and has arrived. */
    boolean isFlushed() {
        return llcs.isEmpty() && !isInFlight();
    }

    /** Whether a completion is worth waking the loop for. */
    boolean isAwaited() {
        if (!waiters.isEmpty() || !llcs.isEmpty() || credits.isAnnouncementDue()) {
            return true;
        }
        for (long post = completed; post < signalled; post++) {
            RdmaConduit sender = senders[index(post)];
            if (sender != null && counts[index(post)] != UNAWAITED && sender.isAwaitingCompletion()) {
                return true;
            }
        }
        return false;
    }

    /** Empties the line, after the queue pair has stopped. */
    void dismissWaiters() {
        llcs.clear();
        waiters.forEach(conduit -> conduit.turn = Turn.NONE);
        waiters.clear();
    }

    /**
     * Tells the senders of a stopped link's posts what became of them, given that the peer took the first
     * {@code received}. Returns false if there never were so many.
     */
    boolean settle(long received) {
        if (received < 0 || received > posted) {
            return false;
        }
        onCompleted(received);
        while (completed < posted) {
            RdmaConduit sender = senders[index(completed++)];
            if (sender != null) {
                sender.onLost();
            }
        }
        return true;
    }
}
