package io.nettysmc.engine.verbs;

import com.ibm.disni.verbs.IbvCompChannel;
import com.ibm.disni.verbs.impl.NatObject;
import java.io.Closeable;
import java.io.IOException;

/** A device's {@link CompletionEvents}. One thread may take events while another makes and closes its queues. */
public final class CompletionChannel implements CompletionEvents, Closeable {
    final IbvCompChannel channel;
    private final Device device;
    private final long pointer;
    private final int fd;
    private int openQueues;

    CompletionChannel(Device device, IbvCompChannel channel) {
        this.device = device;
        this.channel = channel;
        this.pointer = ((NatObject) channel).getObjId();
        this.fd = Native.channelFd(pointer);
    }

    @Override
    public int fd() {
        return fd;
    }

    @Override
    public long next() throws IOException {
        if (!channel.isOpen()) {
            throw new IOException("the completion channel is closed");
        }
        return Native.takeCqEvent(pointer);
    }

    void countQueues(int change) {
        openQueues += change;
    }

    boolean hasQueues() {
        return openQueues > 0;
    }

    /** Refuses while a queue uses the channel. */
    @Override
    public void close() throws IOException {
        if (hasQueues()) {
            throw new IOException("the completion channel still has queues");
        }
        if (channel.isOpen()) {
            device.childClosed();
            channel.destroyCompChannel();
        }
    }
}
