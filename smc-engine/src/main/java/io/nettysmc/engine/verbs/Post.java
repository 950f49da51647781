package io.nettysmc.engine.verbs;

import java.io.IOException;

/** One message of an {@link Endpoint}, and the RDMA writes that precede it. {@link SendSlot} gives the contracts. */
public interface Post {
    Post write(Region source, int offset, int length, long remoteAddress, int rkey);

    Post gather(Region source, int offset, int length);

    int send(int length, long wrId, int flags) throws IOException;

    void probe(long wrId) throws IOException;
}
