package io.nettysmc.engine.ring;

/** What each end's reader tells the other's writer that TCP's kernel would know. A fabric may have no way to. */
public interface ReaderReports {
    /** What {@link #peerReadOffset} returns if the fabric or the peer does not tell. */
    long UNKNOWN = -1;

    /** This end's application has read the stream up to {@code offset}, by whatever paths. */
    default void onRead(long offset) {}

    /**
     * What the peer last passed to {@link #onRead}, even if it has died since. The value is unchecked, and a false one
     * harms only this connection.
     */
    default long peerReadOffset() {
        return UNKNOWN;
    }

    /** How many unread bytes the peer's TCP socket would hold, or a guess. */
    int peerReceiveBufferSize();
}
