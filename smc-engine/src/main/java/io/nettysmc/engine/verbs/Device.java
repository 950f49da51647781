package io.nettysmc.engine.verbs;

import com.ibm.disni.verbs.IbvCQ;
import com.ibm.disni.verbs.impl.NatIbvContext;
import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** An open RDMA device. Each opening gets the events of its own queue pairs, and of no others. */
public final class Device implements Closeable {
    /** Spreads the interrupts of all loops' completion queues over the device's vectors. */
    private static final AtomicInteger NEXT_VECTOR = new AtomicInteger();

    private final String name;
    private final NatIbvContext context;
    private final Limits limits;
    private final int eventFd;
    private int openChildren;

    /** The most that the device allows. No device states its inline size: see {@link QueuePair#capacity}. */
    public record Limits(int queueDepth, int segments, int completionQueueSize, int completionVectors) {}

    // DiSNI's dispatcher has no public constructor, and a context uses it only for getters that are never called here.
    private Device(String name, long pointer) throws IOException {
        this.name = name;
        context = new NatIbvContext(pointer, null);
        int[] most = Native.queryDevice(pointer);
        limits = new Limits(most[0], most[1], most[2], most[3]);
        eventFd = Native.asyncFd(pointer);
        Native.setNonBlocking(eventFd);
    }

    /** Takes milliseconds. Any thread may open a device, and then hand it to its owner. */
    public static Device open(String name) throws IOException {
        Verbs.ensureAvailability();
        long pointer;
        try (DeviceList devices = new DeviceList()) {
            pointer = devices.open(name);
        }
        try {
            return new Device(name, pointer);
        } catch (IOException e) {
            Native.closeDevice(pointer);
            throw e;
        }
    }

    public String name() {
        return name;
    }

    public Limits limits() {
        return limits;
    }

    /** Readable while {@link #nextEvent} has something. The device owns it: take it out of epoll, never close it. */
    public int eventFd() {
        return eventFd;
    }

    /** Takes and acknowledges the next event, or returns null. Never blocks. */
    public @Nullable AsyncEvent nextEvent() throws IOException {
        int[] event = Native.nextAsyncEvent(pointer(), AsyncEvent.QUEUE_PAIR_TYPES);
        return event == null ? null : AsyncEvent.of(event[0], event[1]);
    }

    public ProtectionDomain newProtectionDomain() throws IOException {
        ProtectionDomain domain = new ProtectionDomain(this, context.allocPd());
        openChildren++;
        return domain;
    }

    public CompletionChannel newCompletionChannel() throws IOException {
        CompletionChannel channel = new CompletionChannel(this, context.createCompChannel());
        openChildren++;
        try {
            Native.setNonBlocking(channel.fd());
            return channel;
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    /**
     * Makes a queue that reports to one of this device's channels.
     *
     * @param size the entries wanted; see {@link CompletionQueue#size} for those granted
     * @param batch the most that one poll returns
     */
    public CompletionQueue newCompletionQueue(CompletionChannel channel, int size, int batch) throws IOException {
        if (size < 1 || batch < 1) {
            throw new IllegalArgumentException("size and batch must be positive, not " + size + " and " + batch);
        }
        int vector = Math.floorMod(NEXT_VECTOR.getAndIncrement(), Math.max(1, limits.completionVectors()));
        IbvCQ queue = context.createCQ(channel.channel, Math.min(size, limits.completionQueueSize()), vector);
        return new CompletionQueue(this, channel, queue, batch);
    }

    void childClosed() {
        openChildren--;
    }

    long pointer() throws IOException {
        if (!context.isOpen()) {
            throw new IOException("the device " + name + " is closed");
        }
        return context.getObjId();
    }

    /** Refuses while a protection domain or a completion channel is open, since those point into the device. */
    @Override
    public void close() throws IOException {
        if (openChildren > 0) {
            throw new IOException(name + " still has " + openChildren + " protection domains and completion channels");
        }
        if (context.isOpen()) {
            context.close();
            Native.closeDevice(context.getObjId());
        }
    }
}
