package io.nettysmc.engine.verbs;

import com.ibm.disni.verbs.IbvCompChannel;
import com.ibm.disni.verbs.impl.NatObject;
import java.io.IOException;

/** A device's {@link CompletionEvents}. One thread may take events while another makes and closes its queues. */
final class CompletionChannel implements CompletionEvents {
    final IbvCompChannel channel;

    /** Guarded by its {@link Device}. */
    int numQueues;

    private final long pointer;
    private final int fd;

    /** Takes {@code channel} over, even if it fails. */
    CompletionChannel(IbvCompChannel channel) throws IOException {
        this.channel = channel;
        this.pointer = ((NatObject) channel).getObjId();
        this.fd = Native.channelFd(pointer);
        try {
            Native.setNonBlocking(fd);
        } catch (IOException e) {
            channel.destroyCompChannel();
            throw e;
        }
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
}
