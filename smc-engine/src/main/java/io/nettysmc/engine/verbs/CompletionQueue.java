package io.nettysmc.engine.verbs;

import com.ibm.disni.verbs.IbvCQ;
import com.ibm.disni.verbs.IbvWC;
import com.ibm.disni.verbs.SVCPollCq;
import com.ibm.disni.verbs.SVCReqNotify;
import com.ibm.disni.verbs.impl.NatObject;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/** A device's {@link Completions}. More unpolled completions than its size break the queue pair that uses it. */
final class CompletionQueue implements Completions, Closeable {
    private static final int POLL_BATCH = 32;

    /** Spreads the interrupts of all loops' completion queues over the device's vectors. */
    private static final AtomicInteger NEXT_VECTOR = new AtomicInteger();

    private final CompletionChannel channel;
    private final IbvCQ queue;
    private final long id;
    private final IbvWC[] completions = new IbvWC[POLL_BATCH];
    private final SVCPollCq poll;
    private final SVCReqNotify armForAny;
    private SVCReqNotify armForSolicited;

    CompletionQueue(Device device, CompletionChannel channel, int wantedSize) throws IOException {
        int vector = Math.floorMod(NEXT_VECTOR.getAndIncrement(), Math.max(1, device.limits.completionVectors()));
        this.channel = channel;
        queue = device.context.createCQ(
                channel.channel, Math.min(wantedSize, device.limits.completionQueueSize()), vector);
        id = ((NatObject) queue).getObjId();
        Arrays.setAll(completions, index -> new IbvWC());
        poll = queue.poll(completions, POLL_BATCH);
        armForAny = queue.reqNotification(false);
        armForSolicited = queue.reqNotification(true);
    }

    @Override
    public CompletionEvents events() {
        return channel;
    }

    @Override
    public long id() {
        return id;
    }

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

    @Override
    public int byteLength(int index) {
        return completions[index].getByte_len();
    }

    @Override
    public void close() throws IOException {
        queue.destroyCQ();
    }
}
