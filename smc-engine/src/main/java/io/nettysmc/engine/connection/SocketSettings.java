package io.nettysmc.engine.connection;

import io.nettysmc.engine.ring.Cork;

/** One connection's settings. Any thread writes them, already checked; the loop reads them when it needs them. */
public final class SocketSettings {
    public static final int DEFAULT_UPGRADE_THRESHOLD = 64 * 1024;
    public static final int DEFAULT_MEETING_TIMEOUT_MILLIS = 2000;

    public volatile boolean upgrade = true;
    /** Whether application bytes are barred from TCP. */
    public volatile boolean required;

    public volatile boolean sharedMemory = true;
    public volatile boolean rdma = true;
    public volatile int upgradeThreshold = DEFAULT_UPGRADE_THRESHOLD;
    public volatile int meetingTimeoutMillis = DEFAULT_MEETING_TIMEOUT_MILLIS;
    /** SO_SNDBUF, or 0 if it was never set. */
    public volatile int sendBufferSize;
    /** SO_RCVBUF, or 0 if it was never set. */
    public volatile int receiveBufferSize;

    public volatile int autocorkSize = Cork.DEFAULT_SIZE;
    public volatile boolean corked;
    /** SO_LINGER in seconds, or -1 for off. */
    public volatile int linger = -1;

    /** Takes over a listener's settings. */
    public void inherit(SocketSettings parent) {
        upgrade = parent.upgrade;
        required = parent.required;
        sharedMemory = parent.sharedMemory;
        rdma = parent.rdma;
        upgradeThreshold = parent.upgradeThreshold;
        meetingTimeoutMillis = parent.meetingTimeoutMillis;
        receiveBufferSize = parent.receiveBufferSize;
        autocorkSize = parent.autocorkSize;
    }
}
