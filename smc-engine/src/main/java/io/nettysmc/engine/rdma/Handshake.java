package io.nettysmc.engine.rdma;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.loop.Job;
import io.nettysmc.engine.rendezvous.Endpoints;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.stream.Connection;
import io.nettysmc.engine.upgrade.Negotiation;
import io.nettysmc.engine.verbs.Port;
import io.nettysmc.engine.wire.Clc;
import io.nettysmc.engine.wire.RingElement;
import java.io.IOException;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/**
 * One end's part in one CLC exchange, from the peer's first message on: it finds or creates a link group, gets ring
 * buffers, and answers. It is woken whenever the group or the buffers have got further.
 */
abstract class Handshake {
    /** In the extension byte: the sender uses credits, stream bases and records. Linux does not. */
    static final int EXTENDED = 1;
    /** In the extension byte: the sender requires a fabric. */
    static final int REQUIRED = 2;

    final RdmaFabric fabric;
    final RdmaNegotiator negotiator;
    final Negotiation negotiation;
    final Connection connection;
    final Port port;
    final RingSizing sizing;

    private final Job job;
    private @Nullable LinkGroup group;
    private @Nullable RingBuffers buffers;
    private boolean buffersAsked;
    private boolean cancelled;
    private int token;

    Handshake(RdmaFabric fabric, RdmaNegotiator negotiator, Negotiation negotiation, Port port) {
        this.fabric = fabric;
        this.negotiator = negotiator;
        this.negotiation = negotiation;
        this.job = new Job(negotiation.scope(), this::resume);
        this.connection = negotiation.connection();
        this.port = port;
        this.sizing = new RingSizing(fabric.budget, negotiation);
    }

    static int extensions(Negotiation negotiation) {
        return EXTENDED | (negotiation.isRequired() ? REQUIRED : 0);
    }

    /** Checks what a peer's message says of it, and returns the key of the groups that it could share. */
    final LinkGroup.Key keyOf(long peerId, InetAddress gid, long mac, int extensions) throws Refusal {
        if ((extensions & EXTENDED) == 0) {
            throw new Refusal(Reason.VERSION_MISMATCH, "The peer speaks SMC-R without this transport's extensions.");
        }
        String obstacle = port.obstacleTo(gid, mac, fabric.settings);
        if (obstacle != null) {
            throw new Refusal(Reason.RDMA_UNAVAILABLE, obstacle);
        }
        Endpoints ends = negotiation.endpoints();
        return new LinkGroup.Key(ends.remote().getAddress(), peerId, gid, port.name(), ends.client());
    }

    final long ownPeerId() throws IOException {
        return fabric.peerIdFor(negotiation.endpoints().remote().getAddress());
    }

    final void use(LinkGroup chosen) {
        if (group != null) {
            group.leave(job);
        }
        group = chosen;
        chosen.join(job);
        fabric.loop.submit(job);
    }

    final LinkGroup group() {
        return requireNonNull(group);
    }

    private void resume() {
        try {
            advance();
        } catch (IOException e) {
            negotiator.decline(e);
        }
    }

    /** Does whatever has become possible. */
    abstract void advance() throws IOException;

    /** Whether the buffers can be offered. It asks for them if need be, so the group must have its resources. */
    final boolean hasBuffers() {
        if (!buffersAsked) {
            buffersAsked = true;
            LinkGroup source = group();
            token = source.newToken();
            RingBuffers.Sizes wanted = sizing.wanted(source.links.currentKeys().resources.lockableBytes);
            source.pool.take(wanted, sizing.usual, ready -> onBuffers(source, ready), cause -> {
                if (!cancelled) {
                    negotiator.decline(cause);
                }
            });
        }
        return buffers != null && group().links.mayOffer(buffers);
    }

    private void onBuffers(LinkGroup source, RingBuffers ready) {
        if (cancelled) {
            source.pool.giveBack(ready);
        } else {
            buffers = ready;
            fabric.loop.submit(job);
        }
    }

    final RingElement ownRing() {
        RingBuffers own = requireNonNull(buffers);
        return new RingElement(group().links.firstKey(own), own.rmb.address(), own.sizes.rmb(), token);
    }

    /** Gives the buffers to the connection. */
    final RdmaConduit attach(Clc.Terms peer) throws Refusal {
        if (!connection.ringPath().canAttach()) {
            throw Refusal.ringsPending();
        }
        RdmaConduit conduit =
                new RdmaConduit(group(), fabric.loop.counters(), requireNonNull(buffers), token, peer.ring());
        buffers = null;
        connection.ringPath().attach(conduit);
        if ((peer.extensions() & REQUIRED) != 0) {
            negotiation.require();
        }
        return conduit;
    }

    /** Gives back all that has not gone to the connection. The peer has written nothing: it waits for a first CDC. */
    void cancel() {
        cancelled = true;
        if (group != null) {
            if (buffers != null) {
                group.pool.giveBack(buffers);
                buffers = null;
            }
            group.leave(job);
        }
    }
}
