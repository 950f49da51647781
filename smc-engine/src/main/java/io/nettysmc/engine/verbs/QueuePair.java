package io.nettysmc.engine.verbs;

import com.ibm.disni.verbs.impl.NatIbvQP;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;

/** One end of a reliable connection. Its user must keep the requests in flight within its {@link #capacity}. */
public final class QueuePair implements Closeable {
    private static final int HOP_LIMIT = 64;

    /** 0.06 ms: how long a peer is told to wait when it finds no receive posted. */
    private static final int RNR_TIMER = 5;

    private final ProtectionDomain domain;
    private final Port port;
    private final CompletionQueue sends;
    private final CompletionQueue receives;
    private final NatIbvQP pair;
    private final Capacity capacity;
    private final int number;

    /**
     * The sizes of a queue pair.
     *
     * @param sendDepth in work requests, of which a post takes up to {@link SendSlot#MAX_REQUESTS}; an unsignalled one
     *     keeps its place until a later completion has been polled
     * @param inlineBytes the most that a request can carry in itself, which saves the device a read of memory
     */
    public record Capacity(int sendDepth, int receiveDepth, int sendSegments, int inlineBytes) {
        public Capacity {
            if (sendDepth < 1 || receiveDepth < 1 || sendSegments < 1 || inlineBytes < 0) {
                throw new IllegalArgumentException("depths and segments must be positive, and inline bytes at least 0");
            }
        }

        Capacity within(Device.Limits limits) {
            return new Capacity(
                    Math.min(sendDepth, limits.queueDepth()),
                    Math.min(receiveDepth, limits.queueDepth()),
                    Math.min(sendSegments, limits.segments()),
                    inlineBytes);
        }
    }

    /**
     * The other end.
     *
     * @param psn the first packet sequence number that it will send
     * @param mtuCode 1 to 5; the connection uses the lower of this and the port's
     */
    public record Peer(InetAddress gid, int qpNumber, int psn, int mtuCode) {}

    /**
     * How a connection treats loss.
     *
     * @param retries 0 to 7, after a missing acknowledgement; Soft-RoCE takes 7 as for ever
     * @param rnrRetries 0 to 7, after the peer had no receive posted; 7 is for ever
     * @param ackTimeout 1 to 31: an acknowledgement is missing after 4.096 microseconds times two to this power
     * @param trafficClass the IP header's DSCP and ECN byte, by which switches choose a lossless queue
     * @param serviceLevel 0 to 7, which on RoCE is the VLAN priority
     */
    public record Tuning(int retries, int rnrRetries, int ackTimeout, int trafficClass, int serviceLevel) {
        public Tuning {
            if ((retries | rnrRetries | serviceLevel) >>> 3 != 0
                    || ackTimeout < 1
                    || ackTimeout > 31
                    || trafficClass >>> 8 != 0) {
                throw new IllegalArgumentException("retries and the service level run from 0 to 7, the time-out from 1"
                        + " to 31, and the traffic class from 0 to 255");
            }
        }
    }

    // DiSNI's dispatcher has no public constructor, and a queue pair uses it only for a getter that is never called.
    private QueuePair(
            ProtectionDomain domain,
            Port port,
            CompletionQueue sends,
            CompletionQueue receives,
            long pointer,
            Capacity capacity)
            throws IOException {
        this.domain = domain;
        this.port = port;
        this.sends = sends;
        this.receives = receives;
        this.capacity = capacity;
        pair = new NatIbvQP(pointer, null);
        number = Native.qpNumber(pointer);
        sends.countQueuePairs(1);
        receives.countQueuePairs(1);
    }

    static QueuePair create(
            ProtectionDomain domain, Port port, CompletionQueue sends, CompletionQueue receives, Capacity wanted)
            throws IOException {
        // The only way to learn a device's inline limit is to be refused.
        for (int inline = wanted.inlineBytes(); ; inline /= 2) {
            int[] sizes = {wanted.sendDepth(), wanted.receiveDepth(), wanted.sendSegments(), inline};
            long pointer;
            try {
                pointer = Native.createQp(domain.pointer(), sends.pointer(), receives.pointer(), sizes);
            } catch (VerbsException e) {
                if (inline == 0) {
                    throw e;
                }
                continue;
            }
            try {
                Native.toInit(pointer, port.number());
            } catch (VerbsException e) {
                Native.destroyQp(pointer);
                throw e;
            }
            Capacity granted = new Capacity(sizes[0], sizes[1], sizes[2], sizes[3]);
            return new QueuePair(domain, port, sends, receives, pointer, granted);
        }
    }

    public int number() {
        return number;
    }

    /** What the device granted, which may be more or less than was wanted. */
    public Capacity capacity() {
        return capacity;
    }

    /**
     * Makes the pair ready to receive and to send. The kernel looks up the peer's MAC here, which blocks for a second
     * or so if the GID does not answer. Another thread may make the call while the owner leaves the pair alone.
     *
     * @param psn the first packet sequence number that this end will send, as told to the peer
     */
    public void connect(Peer peer, int psn, Tuning tuning) throws IOException {
        if (peer.mtuCode() < 1 || peer.mtuCode() > 5) {
            throw new IOException("the peer's MTU code " + peer.mtuCode() + " is not one of 1 to 5");
        }
        Native.toReadyToReceive(
                pointer(),
                port.number(),
                port.gidIndex(),
                Ports.gidBytes(peer.gid()),
                peer.qpNumber(),
                peer.psn(),
                Math.min(peer.mtuCode(), port.mtuCode()),
                RNR_TIMER,
                HOP_LIMIT,
                tuning.trafficClass(),
                tuning.serviceLevel());
        Native.toReadyToSend(pointer(), psn, tuning.ackTimeout(), tuning.retries(), tuning.rnrRetries());
    }

    /** Prepares a slot whose messages are sent from {@code offset} in {@code messages}. */
    public SendSlot newSendSlot(MemoryRegion messages, int offset) throws IOException {
        return new SendSlot(pair, capacity, messages, offset);
    }

    /**
     * Prepares {@code count} receives that are posted together; 1 makes a single receive. The i-th takes up to
     * {@code size} bytes at {@code offset + i * size}, and completes with {@code firstWrId + i}.
     */
    public Receives newReceives(MemoryRegion buffers, int offset, int size, int count, long firstWrId)
            throws IOException {
        return new Receives(pair, buffers, offset, size, count, firstWrId);
    }

    /** Stops the pair for good. Each request still posted completes, as {@link CompletionQueue#FLUSHED}. */
    public void toError() throws IOException {
        Native.toError(pointer());
    }

    private long pointer() throws IOException {
        if (!pair.isOpen()) {
            throw new IOException("the queue pair is closed");
        }
        return pair.getObjId();
    }

    /**
     * Once this returns, the device touches no memory for the pair. Requests still posted never complete, and
     * completions that were not yet polled may or may not stay in their queue.
     */
    @Override
    public void close() throws IOException {
        if (pair.isOpen()) {
            pair.close();
            try {
                Native.destroyQp(pair.getObjId());
            } finally {
                sends.countQueuePairs(-1);
                receives.countQueuePairs(-1);
                domain.childClosed();
            }
        }
    }
}
