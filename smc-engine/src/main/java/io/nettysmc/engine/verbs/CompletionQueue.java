package io.nettysmc.engine.verbs;

import com.ibm.disni.verbs.IbvCQ;
import com.ibm.disni.verbs.IbvWC;
import com.ibm.disni.verbs.SVCPollCq;
import com.ibm.disni.verbs.SVCReqNotify;
import com.ibm.disni.verbs.impl.NatObject;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;

/**
 * Where finished work requests appear. To wait without missing one: {@link #poll} until empty, {@link #arm}, poll
 * again, sleep on the descriptor of its {@link #events}, and take those.
 */
public final class CompletionQueue implements Completions, Closeable {
    public static final int SUCCESS = 0;

    /** The request was not run, because its queue pair is in the error state. */
    public static final int FLUSHED = 5;

    /** The peer refused the key or the range of a write. */
    public static final int REMOTE_ACCESS_ERROR = 10;

    /** The peer's device did not answer. */
    public static final int RETRIES_EXCEEDED = 12;

    /** The peer had no receive posted. */
    public static final int RNR_RETRIES_EXCEEDED = 13;

    private final Device device;
    private final IbvCQ queue;
    private final CompletionChannel channel;
    private final long id;
    private final int size;
    private final IbvWC[] completions;
    private final SVCPollCq poll;
    private final SVCReqNotify armForAny;
    private SVCReqNotify armForSolicited;
    private int openQueuePairs;

    CompletionQueue(Device device, CompletionChannel channel, IbvCQ queue, int batch) throws IOException {
        this.device = device;
        this.queue = queue;
        this.channel = channel;
        id = ((NatObject) queue).getObjId();
        size = Native.cqSize(id);
        completions = new IbvWC[batch];
        Arrays.setAll(completions, index -> new IbvWC());
        poll = queue.poll(completions, batch);
        armForAny = queue.reqNotification(false);
        armForSolicited = queue.reqNotification(true);
        channel.countQueues(1);
    }

    /** libibverbs' words for a {@link #status}. */
    public static String describe(int status) {
        return (Verbs.isAvailable() ? Native.statusText(status) : "completion") + " (status " + status + ")";
    }

    /** The entries granted. More unpolled completions than this break every queue pair that uses the queue. */
    public int size() {
        return size;
    }

    @Override
    public CompletionEvents events() {
        return channel;
    }

    /** A number that no other open queue has. */
    @Override
    public long id() {
        return id;
    }

    /**
     * Asks for one event, at the next completion. Those already in the queue need not raise it.
     *
     * @param solicitedOnly wake only for a failure, or the receipt of a message sent with {@link SendSlot#SOLICITED}
     */
    @Override
    public void arm(boolean solicitedOnly) throws IOException {
        try {
            (solicitedOnly ? armForSolicited : armForAny).execute();
        } catch (VerbsException e) {
            if (!solicitedOnly || e.errno() != VerbsException.EOPNOTSUPP) {
                throw e;
            }
            // MANA can only wake for every completion, which costs wake-ups and misses nothing.
            armForSolicited = armForAny;
            armForAny.execute();
        }
    }

    /** Takes up to a batch of completions, and returns their number. The getters show them until the next poll. */
    @Override
    public int poll() throws IOException {
        return poll.execute().getPolls();
    }

    @Override
    public long wrId(int index) {
        return completions[index].getWr_id();
    }

    @Override
    public int status(int index) {
        return completions[index].getStatus();
    }

    /** The length of a received message. Defined only for a receive that succeeded. */
    @Override
    public int byteLength(int index) {
        return completions[index].getByte_len();
    }

    Device device() {
        return device;
    }

    long pointer() throws IOException {
        checkOpen();
        return id;
    }

    void countQueuePairs(int change) {
        openQueuePairs += change;
    }

    private void checkOpen() throws IOException {
        if (!queue.isOpen()) {
            throw new IOException("the completion queue is closed");
        }
    }

    /** Refuses while a queue pair uses the queue. */
    @Override
    public void close() throws IOException {
        if (openQueuePairs > 0) {
            throw new IOException("the completion queue still has queue pairs");
        }
        if (queue.isOpen()) {
            channel.countQueues(-1);
            queue.destroyCQ();
        }
    }
}
