package io.nettysmc.engine.verbs;

import java.io.IOException;

/**
 * One message of an {@link Endpoint}, and the RDMA writes that precede it. Stage the writes, and {@link #send}
 * posts everything in one call:
 *
 * <pre>{@code
 * slot.send(...);
 * slot.write(...).send(...);
 * slot.write(...).write(...).send(...);
 * }</pre>
 *
 * <p>Writes are unsignalled, and a request that fits goes inline. Leave the message's bytes and the writes'
 * sources alone until this post, or a later one, has completed. A failed or flushed request completes even if
 * unsignalled, so the post's {@code wrId} may then appear once for each of its requests.
 */
public interface Post {
    /** Asks for a completion. */
    int SIGNALLED = 2;

    /** Wakes a peer whose queue is armed for solicited events only. */
    int SOLICITED = 4;

    /** The most places in the send queue that one post takes. */
    int MAX_REQUESTS = 3;

    /** Stages a write of at least one byte. */
    Post write(Region source, int offset, int length, long remoteAddress, int rkey);

    /**
     * Posts the staged writes, and then the first {@code length} bytes of this slot's message. If this fails, some of
     * the writes may have been posted.
     *
     * @param flags any of {@link #SIGNALLED} and {@link #SOLICITED}
     * @return the number of work requests posted
     */
    int send(int length, long wrId, int flags) throws IOException;

    /**
     * Posts one signalled write of no bytes. It succeeds if the peer's queue pair is alive, and needs no key, receive
     * or action there.
     */
    void probe(long wrId) throws IOException;
}
