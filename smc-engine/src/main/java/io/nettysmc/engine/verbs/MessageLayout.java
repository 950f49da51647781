package io.nettysmc.engine.verbs;

/**
 * The layout of an endpoint's messages: those of its send slots, and then its receive buffers.
 *
 * @param receiveBatch how many receives are posted together
 */
public record MessageLayout(int slots, int receives, int receiveBatch, int messageSize) {
    /** The id with which the first receive completes. The others follow, and the ids of sends lie below. */
    public static final long FIRST_RECEIVE_ID = 1L << 62;

    public int size() {
        return (slots + receives) * messageSize;
    }

    public int slotOffset(int slot) {
        return slot * messageSize;
    }

    public int receiveOffset(int receive) {
        return (slots + receive) * messageSize;
    }
}
