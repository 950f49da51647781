package io.nettysmc.engine.simulation;

import static io.nettysmc.engine.simulation.World.check;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.ring.Conduit;
import io.nettysmc.engine.ring.ConduitTraits;
import io.nettysmc.engine.ring.Snapshot;
import io.nettysmc.engine.ring.TestTraits;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.stream.InputBoundary;
import io.nettysmc.engine.stream.TcpSocket;
import java.io.IOException;

/** A conduit like shared memory's: it writes the peer's RMB, and only the latest CDC can be seen. */
final class DirectConduit implements Conduit, InputBoundary {
    private static final long UNSTATED = -1;
    private static final long CANCELLED = -2;

    private final DirectFabric fabric;
    private final World world;
    private final Host host;
    private final Memory rmb;
    private final Memory peerRmb;
    private DirectConduit peer;
    private Listener listener;
    private boolean started;
    private boolean knowsPeerDead;

    private Cdc published = Cdc.NONE;
    private Cdc seen = Cdc.NONE;
    /** Once the peer has gone, the last CDC whose bytes count. */
    private Cdc end;
    /** How many plain bytes this end sent. */
    private long handover = UNSTATED;

    DirectConduit(DirectFabric fabric, Host host, Memory rmb, Memory peerRmb) {
        this.fabric = fabric;
        this.world = fabric.world;
        this.host = host;
        this.rmb = rmb;
        this.peerRmb = peerRmb;
    }

    void pairWith(DirectConduit other) {
        peer = other;
        other.peer = this;
    }

    void attach() {
        host.connection.tcpPath().input().expect(this);
        host.connection.ringPath().attach(this);
    }

    void start() {
        started = true;
        if (handover == UNSTATED) {
            handover = host.connection.tcpPath().output().plainOffset();
            host.connection.tcpPath().output().beginRecords();
        } else {
            poll();
        }
        host.connection.ringPath().startSending();
    }

    boolean isAttached() {
        return listener != null && !host.machine.dead;
    }

    boolean hasPeerStarted() {
        return peer.started;
    }

    @Override
    public long plainBytes(TcpSocket socket, long offset, boolean ended) throws IOException {
        int waiting = socket.available();
        if (peer.handover == UNSTATED) {
            return ended ? Long.MAX_VALUE : waiting;
        }
        check(peer.handover >= offset, "records were read as plain bytes");
        return peer.handover == offset ? REACHED : peer.handover - offset;
    }

    @Override
    public boolean isVoid() {
        return peer.handover == CANCELLED;
    }

    @Override
    public ConduitTraits traits() {
        return TestTraits.DIRECT;
    }

    @Override
    public void requestSend() {}

    @Override
    public Memory sndbuf() {
        return peerRmb;
    }

    @Override
    public Memory rmb() {
        return rmb;
    }

    @Override
    public int peerRmbSize() {
        return peerRmb.size();
    }

    @Override
    public void open(Listener newListener) {
        listener = newListener;
        fabric.openConduits++;
        world.step(host.machine, "poll", () -> isAttached() && seen != peer.published, this::poll);
        world.step(
                host.machine,
                "hear the link end",
                () -> isAttached() && peer.host.machine.dead && !knowsPeerDead,
                this::onPeerDead);
    }

    private void onPeerDead() {
        knowsPeerDead = true;
        poll();
        report(started || seen != Cdc.NONE ? Snapshot.CLOSED : Snapshot.LEFT);
    }

    private void report(int extraFlags) {
        long producer = (peer.end != null ? peer.end : seen).producer();
        listener.onCdc(producer, seen.consumer(), seen.flags() | extraFlags, seen.base());
    }

    @Override
    public boolean canSend() {
        return true;
    }

    @Override
    public void send(Snapshot snapshot) {
        check(listener != null, "a released conduit was used");
        world.preempt();
        published = Cdc.of(snapshot);
        world.log(host, published, snapshot.produced());
        world.preempt();
        if (published.isFinal()) {
            Cdc latest = peer.published;
            world.preempt();
            peer.agreeOnEnd(latest);
        }
        if (!peer.published.isFinal() || agreeOnEnd(published).produced() == snapshot.produced()) {
            listener.onDelivered(snapshot.produced());
        }
        pollIfPeerGone();
    }

    private Cdc agreeOnEnd(Cdc proposal) {
        end = end == null ? proposal : end;
        return end;
    }

    @Override
    public boolean isSettled() {
        return true;
    }

    @Override
    public void poll() {
        check(listener != null, "a released conduit was used");
        if (seen != peer.published) {
            if (seen.origin() != peer.published.origin()) {
                listener.onRewind(peer.published.origin());
            }
            seen = peer.published;
            report(0);
            listener.prefetchInput();
            listener.prefetchExchange();
        }
        world.preempt();
    }

    @Override
    public void pollIfPeerGone() {
        if (peer.published.isFinal()) {
            poll();
        }
    }

    @Override
    public void abandon(Refusal why) {
        poll();
        listener.onFailure(why);
    }

    @Override
    public Runnable charge(int bytes) {
        return fabric.charge(bytes);
    }

    @Override
    public void release() {
        check(listener != null, "a conduit was released twice");
        world.log(host, "release", 0);
        listener = null;
        fabric.openConduits--;
        if (peer.handover == UNSTATED) {
            peer.handover = CANCELLED;
        }
    }
}
