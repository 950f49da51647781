package io.nettysmc.engine.verbs;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.wire.LinkEnd;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/**
 * A queue pair, and all that it needs to work. The slow calls, {@link #register}, {@link #connect}, {@link #toError}
 * and {@link #close}, may be made by another thread than the one that uses it.
 */
public interface Endpoint extends Closeable {
    /**
     * How a connection treats loss.
     *
     * @param retries 0 to 7, after a missing acknowledgement; Soft-RoCE takes 7 as for ever
     * @param rnrRetries 0 to 7, after the peer had no receive posted; 7 is for ever
     * @param ackTimeout 1 to 31: an acknowledgement is missing after 4.096 microseconds times two to this power
     * @param trafficClass the IP header's DSCP and ECN byte, by which switches choose a lossless queue
     * @param serviceLevel 0 to 7, which on RoCE is the VLAN priority
     */
    record Tuning(int retries, int rnrRetries, int ackTimeout, int trafficClass, int serviceLevel) {}

    int qpNumber();

    /** As many as the layout asks for, or fewer if the device allows no more. */
    List<? extends Post> slots();

    /** The number of batches of receives, which the device may limit too. None is posted at first. */
    int numReceiveBatches();

    /** Posts a batch for the first time, or again once all its receives have completed. */
    void postReceives(int batch) throws IOException;

    /** The one queue in which both sends and receives complete. */
    Completions completions();

    /** From now on {@code listener} is told, on any thread, what the device reports that ends this endpoint. */
    void onFailure(Consumer<String> listener);

    /**
     * Locks {@code memory} and lets the device use it. The thread that will close the endpoint calls this.
     *
     * @throws VerbsException on failure; see {@link VerbsException#isMemlockFailure}
     */
    Region register(Memory memory, Region.Access access) throws IOException;

    /**
     * Makes it ready to receive and to send, with the lower of the two MTUs. On RoCE the kernel looks up the peer's MAC
     * here, which blocks for a second or so if the GID does not answer. Nobody else uses the endpoint meanwhile.
     *
     * @param psn the first packet sequence number that this end will send, as told to the peer
     */
    void connect(LinkEnd peer, int psn, Tuning tuning) throws IOException;

    /** Stops it for good. Each request still posted completes, as {@link Completions#FLUSHED}. */
    void toError() throws IOException;
}
