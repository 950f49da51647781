package io.nettysmc.engine.verbs;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;

/** A host's RDMA adapters: the real ones, or simulated ones in tests. Any thread. */
public interface Adapters {
    /** Whether RDMA is worth loading at all. Unlike the other methods, it is quick enough to call on a loop. */
    boolean arePresent();

    /** Throws a {@link Refusal} if RDMA cannot be used. */
    Ports listPorts() throws IOException;

    /** The most that this process may expect to register, or {@link Long#MAX_VALUE} if it has no limit. */
    long lockableBytes() throws IOException;

    /**
     * Makes an endpoint whose messages lie in {@code messages}, which must stay mapped until it is closed. Endpoints
     * with the same {@code loop} and device share their {@link CompletionEvents}.
     */
    Endpoint open(Port port, Object loop, Memory messages, MessageLayout layout) throws IOException;
}
