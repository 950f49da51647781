package io.nettysmc.engine.simulation;

import static io.nettysmc.engine.simulation.World.check;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.ring.Conduit;
import io.nettysmc.engine.ring.ConduitTraits;
import io.nettysmc.engine.ring.Snapshot;
import io.nettysmc.engine.ring.TestTraits;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Queue;

/**
 * A conduit like RDMA's. A message takes a slot, is delivered later, and completes later still. The link can break at
 * any step, so a completion proves delivery, but a delivered message may never complete. An end whose peer has failed
 * finds out only by sending, or by a keep-alive.
 */
final class RemoteConduit implements Conduit {
    private static final Refusal BROKEN = new Refusal(Reason.LINK_FAILED, "The scenario broke the link.");

    private final RemoteFabric fabric;
    private final World world;
    private final Host host;
    private final String adapter;
    private final boolean sleeps;
    private final Memory rmb;
    private final Memory sndbuf;
    private final Deque<Cdc> posted = new ArrayDeque<>();
    private final Queue<Cdc> delivered = new ArrayDeque<>();
    private final Queue<Runnable> completionQueue = new ArrayDeque<>();

    private RemoteConduit peer;
    private Listener listener;
    private int freeSlots;
    private int uncompleted;
    private int cdcsQueued;
    /** Whether the link's other connections hold all its slots. */
    private boolean crowded;
    /** What waits for a slot. */
    private Snapshot pending;

    private long copied;
    private boolean heardFromPeer;
    private boolean released;
    /** Whether the adapter takes nothing more. The loop hears of that later, and sets {@link #failed}. */
    private boolean broken;

    private boolean failed;
    private boolean reportedFailure;

    RemoteConduit(RemoteFabric fabric, Host host, Memory rmb, Memory sndbuf) {
        this.fabric = fabric;
        this.world = fabric.world;
        this.host = host;
        this.adapter = host + "'s adapter";
        this.sleeps = world.oneIn(2);
        this.rmb = rmb;
        this.sndbuf = sndbuf;
        this.freeSlots = world.pick(1, 2, 8);
        world.step(adapter, "deliver", () -> !posted.isEmpty() && !peer.isDown(), this::deliver);
        world.step(adapter, "complete", () -> !delivered.isEmpty() && !isDown(), this::complete);
        world.step(adapter, "run out of retries", () -> !posted.isEmpty() && peer.isDown() && !broken, this::breakDown);
        world.step(host.machine, "poll", () -> isPolled() && (wakesTheLoop() || broken), this::poll);
        world.step(host.machine, "get slots back", () -> isPolled() && crowded, this::uncrowd);
        world.timeout(adapter, "miss a keep-alive", () -> isUnaware() && hasOnlyKeepAlive(), this::breakDown);
    }

    void pairWith(RemoteConduit other) {
        peer = other;
        other.peer = this;
    }

    private boolean isDown() {
        return broken || host.machine.dead;
    }

    /** Whether the peer's end of the link is down, and this end has not found out. */
    boolean isUnaware() {
        return isAttached() && !broken && peer.isDown();
    }

    /** An end that has lost its rings says so by TCP, which reaches a peer that reads. */
    void checkToldOfFailure() {
        boolean canHear = host.isOpen() && !host.application.stalled && !host.application.inputEnded;
        boolean couldTell = peer.reportedFailure && peer.host.isOpen() && !peer.host.application.outputShut;
        check(!(isUnaware() && canHear && couldTell), host + " is not told that the link is lost");
    }

    /** A keep-alive is slow, so it comes only where TCP has ended in good order and can tell nothing more. */
    private boolean hasOnlyKeepAlive() {
        return host.application.inputEnded && host.application.readError == null;
    }

    private boolean isPolled() {
        return (listener != null || released) && !failed && !host.machine.dead;
    }

    /** A CDC wakes a loop that sleeps, but a completion does so only if somebody waits for it. */
    private boolean wakesTheLoop() {
        boolean awaited = listener == null || pending != null || listener.isAwaitingProgress();
        return !completionQueue.isEmpty() && (!sleeps || cdcsQueued > 0 || awaited);
    }

    boolean isAttached() {
        return listener != null && !host.machine.dead;
    }

    boolean hasHeardFromPeer() {
        return heardFromPeer;
    }

    /** Of what is on its way, the first few messages may still arrive. */
    void breakDown() {
        broken = true;
        int arriving = world.between(0, posted.size());
        while (posted.size() > arriving) {
            posted.removeLast();
        }
    }

    /** The adapter reads the sndbuf only now, so bytes that were overwritten too early arrive wrong. */
    private void deliver() {
        if (host.machine.dead && world.oneIn(2)) {
            posted.clear();
            return;
        }
        Cdc cdc = posted.remove();
        for (; copied < cdc.produced(); copied++) {
            byte value = sndbuf.buffer().get((int) (copied % sndbuf.size()));
            peer.rmb.buffer().put((int) (copied % peer.rmb.size()), value);
        }
        delivered.add(cdc);
        peer.cdcsQueued++;
        peer.completionQueue.add(() -> peer.onReceived(cdc));
    }

    private void complete() {
        Cdc cdc = delivered.remove();
        completionQueue.add(() -> onCompleted(cdc));
    }

    private void onReceived(Cdc cdc) {
        cdcsQueued--;
        heardFromPeer = true;
        if (listener != null) {
            cdc.report(listener, 0);
        }
    }

    private void onCompleted(Cdc cdc) {
        freeSlots++;
        uncompleted--;
        crowded |= world.oneIn(10);
        if (listener != null) {
            listener.onDelivered(cdc.produced());
        }
        onSlotFreed();
    }

    private void uncrowd() {
        crowded = false;
        onSlotFreed();
    }

    private void onSlotFreed() {
        postPending();
        if (listener != null) {
            listener.onProgress();
        }
    }

    private void postPending() {
        if (pending != null && freeSlots > 0 && !crowded) {
            Cdc cdc = Cdc.of(pending);
            world.log(host, cdc, cdc.produced());
            pending = null;
            freeSlots--;
            uncompleted++;
            if (!broken) {
                posted.add(cdc);
            }
        }
    }

    @Override
    public ConduitTraits traits() {
        return TestTraits.REMOTE;
    }

    @Override
    public void requestSend() {}

    @Override
    public Memory sndbuf() {
        return sndbuf;
    }

    @Override
    public Memory rmb() {
        return rmb;
    }

    @Override
    public int peerRmbSize() {
        return peer.rmb.size();
    }

    @Override
    public void open(Listener newListener) {
        listener = newListener;
        fabric.openConduits++;
    }

    @Override
    public boolean canSend() {
        return pending == null && freeSlots > 0 && !crowded;
    }

    @Override
    public void send(Snapshot snapshot) {
        check(listener != null, "a released conduit was used");
        pending = snapshot;
        postPending();
        world.preempt();
    }

    @Override
    public boolean isSettled() {
        return pending == null && uncompleted == 0;
    }

    @Override
    public void poll() {
        world.preempt();
        while (!failed && !completionQueue.isEmpty()) {
            completionQueue.remove().run();
        }
        if (broken) {
            fail(BROKEN);
        }
    }

    private void fail(Refusal why) {
        if (!failed && listener != null) {
            world.log(host, "link failed", 0);
            fabric.linkFailed = true;
            reportedFailure = true;
            listener.onFailure(why);
        }
        failed = true;
    }

    @Override
    public void pollIfPeerGone() {}

    @Override
    public void abandon(Refusal why) {
        breakDown();
        poll();
    }

    @Override
    public Runnable charge(int bytes) {
        return fabric.charge(bytes);
    }

    /** A pending CDC still leaves, when it gets a slot. */
    @Override
    public void release() {
        check(listener != null, "a conduit was released twice");
        world.log(host, "release", 0);
        listener = null;
        released = true;
        fabric.openConduits--;
    }
}
