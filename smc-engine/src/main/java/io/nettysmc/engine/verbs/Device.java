package io.nettysmc.engine.verbs;

import com.ibm.disni.verbs.impl.NatIbvContext;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The process's one context for a device, open while anything uses it. An adapter has few contexts, which all of the
 * host's programs share. Any thread.
 */
final class Device implements Closeable {
    /** It guards itself, and each entry's count of users. */
    private static final Map<String, Device> OPEN = new HashMap<>();

    final String name;
    final long pointer;
    final NatIbvContext context;
    final Limits limits;

    /** Each hears of every failure, with what it names, and must not block. */
    final Set<ObjLongConsumer<DeviceFailure>> listeners = ConcurrentHashMap.newKeySet();

    private final Map<Object, CompletionChannel> channelsByLoop = new HashMap<>();
    private @Nullable DeviceEvents events;
    private int numUsers;

    /** A context does not outlive a fatal error or the removal of its device, so later users get a new one. */
    private volatile boolean lost;

    /** The most that the device allows. No device states its inline size. */
    record Limits(int queueDepth, int completionQueueSize, int completionVectors) {}

    // DiSNI's dispatcher has no public constructor, and a context uses it only for getters that are never called here.
    private Device(String name) throws IOException {
        Verbs.ensureAvailability();
        this.name = name;
        try (DeviceList devices = new DeviceList()) {
            pointer = devices.open(name);
        }
        try {
            context = new NatIbvContext(pointer, null);
            int[] most = Native.queryDevice(pointer);
            limits = new Limits(most[0], most[1], most[2]);
        } catch (IOException e) {
            Native.closeDevice(pointer);
            throw e;
        }
    }

    /** It may take milliseconds. Each call needs one {@link #close}. */
    static Device acquire(String name) throws IOException {
        synchronized (OPEN) {
            Device device = OPEN.get(name);
            if (device == null || device.lost) {
                device = new Device(name);
                OPEN.put(name, device);
            }
            device.numUsers++;
            return device;
        }
    }

    /** The channel of {@code loop}'s queues. Each call needs one {@link #releaseChannel}, after its queue's close. */
    synchronized CompletionChannel acquireChannel(Object loop) throws IOException {
        if (events == null) {
            events = new DeviceEvents(this);
        }
        CompletionChannel channel = channelsByLoop.get(loop);
        if (channel == null) {
            channel = new CompletionChannel(context.createCompChannel());
            channelsByLoop.put(loop, channel);
        }
        channel.numQueues++;
        return channel;
    }

    synchronized void releaseChannel(CompletionChannel channel) throws IOException {
        if (--channel.numQueues == 0) {
            channelsByLoop.values().remove(channel);
            channel.channel.destroyCompChannel();
        }
    }

    void onFailure(DeviceFailure failure, long element) {
        if (failure == DeviceFailure.DEVICE_FATAL) {
            lost = true;
        }
        listeners.forEach(listener -> listener.accept(failure, element));
    }

    @Override
    public void close() throws IOException {
        synchronized (OPEN) {
            if (--numUsers > 0) {
                return;
            }
            OPEN.remove(name, this);
        }
        if (events != null) {
            events.close();
        }
        context.close();
        Native.closeDevice(pointer);
    }
}
