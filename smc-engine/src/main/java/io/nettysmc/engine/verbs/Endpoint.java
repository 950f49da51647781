package io.nettysmc.engine.verbs;

import io.nettysmc.engine.linux.Memory;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/**
 * A queue pair, and all that it needs to work. The slow calls, {@link #register}, {@link #connect}, {@link #toError}
 * and {@link #close}, may be made by another thread than the one that uses it.
 */
public interface Endpoint extends Closeable {
    int qpNumber();

    /** As many as the layout asks for, or fewer if the device allows no more. */
    List<? extends Post> slots();

    /** The number of batches of receives, which the device may limit too. None is posted at first. */
    int numReceiveBatches();

    /** Posts a batch for the first time, or again once all its receives have completed. */
    void postReceives(int batch) throws IOException;

    /** The one queue in which both sends and receives complete. */
    Completions completions();

    /** From now on {@code listener} hears, on any thread, of the device's events that may concern this endpoint. */
    void subscribe(Consumer<AsyncEvent> listener);

    /** See {@link ProtectionDomain#register}. The region must be closed before the endpoint. */
    Region register(Memory memory, MemoryRegion.Access access) throws IOException;

    /** See {@link QueuePair#connect}. */
    void connect(QueuePair.Peer peer, int psn, QueuePair.Tuning tuning) throws IOException;

    /** See {@link QueuePair#toError}. */
    void toError() throws IOException;
}
