package io.nettysmc.engine.verbs;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The verbs that DiSNI lacks, from {@code verbs.c}. A long is a pointer, which the caller must know to be live. */
final class Native {
    private Native() {}

    /** Opens libibverbs. It precedes every other call. Returns null, or the error. */
    static native @Nullable String link(Class<VerbsException> exception);

    static native long getDeviceList() throws VerbsException;

    static native void freeDeviceList(long list);

    /** Null for the index just past the list's end. */
    static native @Nullable String deviceName(long list, int index);

    /** Its {@code enum ibv_transport_type}. */
    static native int deviceTransport(long list, int index);

    static native long openDevice(long list, int index) throws VerbsException;

    static native void closeDevice(long context) throws VerbsException;

    /** The components of {@link Device.Limits}, in order. */
    static native int[] queryDevice(long context) throws VerbsException;

    /** The port's state, active MTU code, link layer, LID and flags. */
    static native int[] queryPort(long context, int port) throws VerbsException;

    /** Where the port's table has exactly this P_Key, or -1. */
    static native int pkeyIndex(long context, int port, int pkey);

    /** Fills a direct buffer with {@code struct ibv_gid_entry}, and returns their number. */
    static native int queryGidTable(long context, ByteBuffer entries) throws VerbsException;

    static native int asyncFd(long context);

    static native void setNonBlocking(int fd) throws VerbsException;

    /** Fills a direct buffer with a {@code struct ibv_async_event}, or returns false if there is none. */
    static native boolean takeAsyncEvent(long context, ByteBuffer event) throws VerbsException;

    /** Until this call, destroying the object that the event names blocks. */
    static native void ackAsyncEvent(ByteBuffer event);

    static native int channelFd(long channel);

    static native int cqSize(long cq);

    /** Takes and acknowledges an event, and returns its queue, or 0 if there is none. */
    static native long takeCqEvent(long channel) throws VerbsException;

    static native String statusText(int status);

    /** {@code capacity} holds the components of {@link QueuePair.Capacity}: wanted before, and granted after. */
    static native long createQp(long pd, long cq, int[] capacity) throws VerbsException;

    static native int qpNumber(long qp);

    static native void toInit(long qp, int port, int pkeyIndex) throws VerbsException;

    static native void toReadyToReceive(
            long qp,
            int port,
            boolean globalHeader,
            int gidIndex,
            byte[] peerGid,
            int peerLid,
            int peerQp,
            int peerPsn,
            int mtuCode,
            int rnrTimer,
            int hopLimit,
            int trafficClass,
            int serviceLevel)
            throws VerbsException;

    static native void toReadyToSend(long qp, int psn, int ackTimeout, int retries, int rnrRetries)
            throws VerbsException;

    static native void toError(long qp) throws VerbsException;

    static native void destroyQp(long qp) throws VerbsException;
}
