package io.nettysmc.engine.status;

/**
 * How full a connection's rings are, in bytes.
 *
 * @param sendUsed what the peer is not yet known to have read
 * @param receiveUsed what has arrived and is unread
 */
public record RingUse(long sendUsed, long sendSize, long receiveUsed, long receiveSize) {
    public static final RingUse NONE = new RingUse(0, 0, 0, 0);
}
