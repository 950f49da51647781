package io.nettysmc.engine.rdma;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Log;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.verbs.Completions;
import io.nettysmc.engine.verbs.Endpoint;
import io.nettysmc.engine.verbs.MessageLayout;
import io.nettysmc.engine.wire.Cdc;
import io.nettysmc.engine.wire.LinkEnd;
import io.nettysmc.engine.wire.Llc;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One queue pair at work on its loop. Its {@link CompletionWatch} polls it while it has traffic. Before the loop sleeps
 * it is armed and polled again, and then left alone until its completion channel fires or something is posted.
 */
final class Link {
    /** The number of the link that a group starts with. No later link has it. */
    static final int FIRST = 1;

    private static final int RECEIVE_BATCH = LinkResources.LAYOUT.receiveBatch();
    private static final long PROBE_ID = -1;
    private static final long KEEP_ALIVE_NANOS = TimeUnit.SECONDS.toNanos(5);
    /** A sleeping loop is not woken for completions that nobody waits for. A timer takes them after this long. */
    private static final long UNAWAITED_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private static final Refusal STOPPED = Refusals.linkFailed("its queue pair stopped");
    private static final int QUIET_POLLS = 16_384;
    /** Bounds one poll, so that a peer that floods the link cannot hold the loop. */
    private static final int MAX_BATCHES = 4;

    /** How far CONFIRM LINK has got. */
    private enum Setup {
        CONNECTED,
        /** The server has asked, and so knows that the client is ready for its sends. */
        ASKED,
        CONFIRMED
    }

    private enum State {
        UP,
        /** Another thread is stopping the queue pair. What arrives until then is still reported. */
        STOPPING,
        STOPPED
    }

    private enum Armed {
        NO,
        FOR_SOLICITED,
        FOR_ANY
    }

    final int number;
    final LinkResources resources;
    final LinkKeys keys;
    final SendQueue sends;
    final Completions completions;
    private final RdmaFabric fabric;

    private final Loop loop;
    private final LinkEnd peer;
    private final FaultScope scope;
    /** It is called from inside polls, and must neither poll nor run handlers. */
    private final LinkGroup group;

    private final Endpoint endpoint;
    private final Cdc received = new Cdc();
    private final LoopTimer keepAlive;
    private final LoopTimer unawaitedPoll;
    private final LinkStopper stopper;
    private final CompletionWatch watch;

    private Setup setup = Setup.CONNECTED;

    private State state = State.UP;

    private Llc.@Nullable DeleteLink peerDeleteLink;
    private @Nullable Refusal failure;
    private boolean inPoll;
    private boolean polled;
    private int quietPolls;
    private Armed armed = Armed.NO;
    private boolean heardSinceTick;
    private boolean probing;
    private boolean inErrorState;
    private int postedReceives;
    private long messagesReceived;

    /** Starts to poll a connected queue pair. The caller keeps the ownership of its resources. */
    Link(RdmaFabric fabric, LinkGroup group, LinkKeys keys, int number, LinkEnd peer) throws IOException {
        this.fabric = fabric;
        this.loop = fabric.loop;
        this.resources = keys.resources;
        this.keys = keys;
        this.number = number;
        this.peer = peer;
        this.scope = group.dataScope;
        this.group = group;
        this.endpoint = resources.endpoint;
        this.keepAlive = new LoopTimer(scope, this::onKeepAlive);
        this.unawaitedPoll = new LoopTimer(scope, this::startPolling);
        this.stopper = new LinkStopper(fabric, this);
        this.completions = endpoint.completions();
        this.sends = new SendQueue(resources, loop.counters());
        this.postedReceives = resources.numReceives;
        try (Rollback rollback = new Rollback()) {
            rollback.hold(this, fabric::unwatch);
            watch = fabric.watch(this);
            endpoint.onFailure(this::onDeviceFailure);
            startPolling();
            rollback.commit();
        }
    }

    FaultScope scope() {
        return scope;
    }

    /** Sends the server's CONFIRM LINK. */
    void askToConfirm() {
        setup = Setup.ASKED;
        open();
        send(Llc.ConfirmLink.request(resources.end(), number));
    }

    /** Takes the peer's CONFIRM LINK, which a client answers. */
    void confirm(Llc.ConfirmLink message, boolean client) throws Refusal {
        boolean inTurn = !isConfirmed() && message.isReply() != client;
        if (!inTurn || message.qpNumber() != peer.qpNumber() || message.linkNumber() != number) {
            throw Refusal.violation("a CONFIRM LINK came out of turn, or describes another link");
        }
        if (client) {
            open();
            send(message.reply(resources.end()));
        }
        setup = Setup.CONFIRMED;
        loop.counters().add(Counter.OPEN_RDMA_LINKS, 1);
        keys.announceTo(this::send);
    }

    private void open() {
        startPolling();
        loop.schedule(keepAlive, KEEP_ALIVE_NANOS);
    }

    boolean isUp() {
        return state == State.UP;
    }

    boolean isConfirmed() {
        return setup == Setup.CONFIRMED;
    }

    boolean isUsable() {
        return isConfirmed() && isUp();
    }

    boolean isStopped() {
        return state == State.STOPPED;
    }

    boolean isStopping() {
        return state == State.STOPPING;
    }

    /** Sends {@code message} at the next poll. */
    void send(Llc message) {
        try {
            if (isUp()) {
                sends.queue(message);
                startPolling();
            }
        } catch (Refusal e) {
            fail(e);
        }
    }

    /** Has the link polled, because something was posted or is waiting. */
    void startPolling() {
        quietPolls = 0;
        if (!polled && !isStopped()) {
            polled = true;
            watch.onBusy(this);
        }
    }

    /** Whether it wants {@link #poll} on each turn of the loop. */
    boolean isPolled() {
        return polled;
    }

    /** Takes only one batch, since looking again would delay the answer to it. Returns whether there was any. */
    boolean poll() {
        if (poll(1)) {
            return true;
        }
        if (++quietPolls <= QUIET_POLLS) {
            return false;
        }
        if (loop.alwaysPolls() && isUp()) {
            polled = false;
            return false;
        }
        return !arm();
    }

    /** Takes what has arrived, even if it is armed and left alone. */
    boolean pollNow() {
        return poll(MAX_BATCHES);
    }

    private boolean poll(int batches) {
        if (inPoll || isStopped()) {
            return false;
        }
        boolean found = false;
        inPoll = true;
        try {
            for (int i = 0; i < batches && takeBatch(); i++) {
                found = true;
            }
            if (setup != Setup.CONNECTED && isUp()) {
                found |= sends.serve();
                sends.announceCredits();
            }
        } catch (IOException e) {
            fail(e);
        } catch (RuntimeException | Error e) {
            onFault(e);
        } finally {
            inPoll = false;
        }
        if (found) {
            startPolling();
        }
        return found;
    }

    private boolean takeBatch() throws IOException {
        int count = completions.poll();
        for (int i = 0; i < count; i++) {
            long id = completions.wrId(i);
            boolean receive = id >= MessageLayout.FIRST_RECEIVE_ID;
            if (receive) {
                postedReceives--;
            }
            if (completions.status(i) != Completions.SUCCESS) {
                onError(completions.status(i));
            } else if (receive) {
                onReceive((int) (id - MessageLayout.FIRST_RECEIVE_ID), completions.byteLength(i));
            } else if (id == PROBE_ID) {
                probing = false;
            } else {
                sends.onCompleted(id);
            }
        }
        heardSinceTick |= count > 0;
        return count > 0;
    }

    /** Flushed receives may be listed before the send whose error stopped the queue pair, which says more. */
    private void onError(int status) {
        inErrorState = true;
        if (status == Completions.FLUSHED) {
            fail(STOPPED);
        } else if (failure == null || failure == STOPPED) {
            setFailure(Refusals.linkFailed(Completions.describe(status)));
        }
    }

    private void onReceive(int index, int length) {
        ByteBuffer buffer = resources.messages.buffer();
        int offset = LinkResources.LAYOUT.receiveOffset(index);
        messagesReceived++;
        try {
            if (Cdc.isCdc(buffer, offset, length)) {
                sends.credits.onGranted(received.wrap(buffer, offset).credits());
                group.onCdc(received, length - Cdc.LENGTH);
            } else {
                onLlc(buffer, offset, length);
            }
            if ((index + 1) % RECEIVE_BATCH == 0 && isUp()) {
                endpoint.postReceives(index / RECEIVE_BATCH);
                postedReceives += RECEIVE_BATCH;
                sends.credits.onPosted(RECEIVE_BATCH);
            }
        } catch (IOException e) {
            fail(e); // The rest of the batch is still taken: the peer counts it as delivered.
        }
    }

    /** Unlike a CDC, an LLC message needs memory, but no bytes are lost with it. So a full heap is not fatal here. */
    private void onLlc(ByteBuffer buffer, int offset, int length) throws IOException {
        try {
            group.links.onLlc(this, Llc.decode(buffer, offset, length));
        } catch (OutOfMemoryError e) {
            loop.report(e);
            throw Refusals.FAULT;
        }
    }

    /** Asks for an event, then looks once more. Returns false if that look found work. */
    boolean arm() {
        if (!polled || !isUp()) {
            return true;
        }
        try {
            return armAndLook();
        } catch (IOException e) {
            fail(e);
        } catch (RuntimeException | Error e) {
            onFault(e);
        }
        return false;
    }

    private boolean armAndLook() throws IOException {
        Armed needed = sends.isInFlight() && sends.isAwaited() ? Armed.FOR_ANY : Armed.FOR_SOLICITED;
        if (armed.compareTo(needed) < 0) {
            completions.arm(needed == Armed.FOR_SOLICITED);
            armed = needed;
        }
        // A completion that came before the arming raises no event.
        if (pollNow() || !isUp()) {
            return false;
        }
        quietPolls = 0;
        // With sends in flight it is still polled: somebody may begin to wait for them before the next sleep.
        polled = sends.isInFlight();
        if (polled && !unawaitedPoll.isScheduled()) {
            loop.schedule(unawaitedPoll, UNAWAITED_POLL_NANOS);
        }
        return true;
    }

    void onCompletionEvent() {
        armed = Armed.NO;
        startPolling();
    }

    /** Runs on the thread that waits for the device's events. */
    private void onDeviceFailure(String what) {
        try {
            loop.execute(scope, () -> fail(Refusals.linkFailed(what)));
        } catch (RejectedExecutionException ignored) {
            // The loop has ended, and its links with it.
        }
    }

    /**
     * Probes a silent link with a write of no bytes. The peer's device answers that by itself, so a process in a long
     * pause is not taken for dead.
     */
    private void onKeepAlive() {
        pollNow();
        if (!isUp()) {
            return;
        }
        loop.schedule(keepAlive, KEEP_ALIVE_NANOS);
        try {
            if (!heardSinceTick && !probing) {
                probing = true;
                resources.slots[0].probe(PROBE_ID);
            }
            heardSinceTick = false;
        } catch (IOException e) {
            fail(e);
        }
    }

    void onDeletedByPeer(Llc.DeleteLink message) {
        peerDeleteLink = message;
        fail(message.orderly() ? Refusals.LINK_WITHDRAWN : Refusals.linkFailed("the peer has lost it"));
    }

    /** The peer's DELETE LINK for this link, if it has come. */
    Llc.@Nullable DeleteLink peerDeleteLink() {
        return peerDeleteLink;
    }

    /** Our DELETE LINK for this link, which has stopped. Two requests that cross answer each other. */
    Llc deleteLink() {
        boolean orderly = requireNonNull(failure).reason() != Reason.LINK_FAILED;
        int reason = orderly ? Llc.DeleteLink.PROGRAM_OR_IDLE : Llc.DeleteLink.PATH_LOST;
        Llc.DeleteLink message =
                peerDeleteLink == null ? Llc.DeleteLink.one(number, orderly, reason) : peerDeleteLink.reply(0);
        return message.counting(messagesReceived);
    }

    /** Begins to take the link down. The group hears of it later, from the top of the loop. */
    void fail(IOException cause) {
        if (failure == null) {
            setFailure(cause instanceof Refusal refusal ? refusal : Refusals.linkFailed(Log.describe(cause)));
        }
    }

    private void setFailure(Refusal why) {
        failure = why;
        if (state == State.UP) {
            state = State.STOPPING;
            try {
                stopper.start();
            } catch (RuntimeException | Error e) {
                onFault(e);
            }
        }
    }

    /**
     * Takes what has arrived, and returns whether no more can. The peer will not send again what our device has
     * acknowledged, and only the flushing of the posted receives shows that.
     */
    boolean isFlushed(boolean stopped) {
        while (pollNow()) {
            // It ends, since no receive is posted again.
        }
        return postedReceives == 0 && (stopped || inErrorState);
    }

    void onStopped() {
        if (state == State.STOPPING) {
            stop();
            group.links.onLinkDown(this, requireNonNull(failure));
        }
    }

    /** Gives a fault to the link's scope, even if a connection made the call, since that cannot mend the link. */
    void onFault(Throwable cause) {
        loop.fail(scope, cause);
    }

    /** Stops without taking what has arrived, and without telling the group. */
    void abort() {
        if (!isStopped()) {
            failure = Refusals.FATAL_FAULT;
            stop();
        }
    }

    private void stop() {
        sends.dismissWaiters();
        keepAlive.cancel();
        unawaitedPoll.cancel();
        stopper.cancel();
        fabric.unwatch(this);
        polled = false;
        loop.counters().add(Counter.OPEN_RDMA_LINKS, isConfirmed() ? -1 : 0);
        state = State.STOPPED;
    }
}
