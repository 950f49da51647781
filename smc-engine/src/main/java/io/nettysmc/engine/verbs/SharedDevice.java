package io.nettysmc.engine.verbs;

import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The process's one context for a device, open while anything uses it. An adapter has few contexts, which all of the
 * host's programs share. Any thread may acquire and close it, and the setup thread does the rest.
 */
final class SharedDevice implements Closeable {
    /** It guards itself, and each entry's count of users. */
    private static final Map<String, SharedDevice> OPEN = new HashMap<>();

    final Device device;
    private final Map<Object, CompletionChannel> channelsByLoop = new HashMap<>();
    private final Map<Integer, Consumer<AsyncEvent>> listenersByQueuePair = new ConcurrentHashMap<>();
    private @Nullable DeviceEvents events;
    private int numUsers;

    /** A context does not outlive a fatal error or the removal of its device, so later users get a new one. */
    private volatile boolean lost;

    private SharedDevice(Device device) {
        this.device = device;
    }

    /** Each call needs one {@link #close}. */
    static SharedDevice acquire(String name) throws IOException {
        synchronized (OPEN) {
            SharedDevice shared = OPEN.get(name);
            if (shared == null || shared.lost) {
                shared = new SharedDevice(Device.open(name));
                OPEN.put(name, shared);
            }
            shared.numUsers++;
            return shared;
        }
    }

    /** The channel of {@code loop}'s queues. {@link #releaseChannel} follows, once the caller's queue is closed. */
    CompletionChannel channelOf(Object loop) throws IOException {
        CompletionChannel channel = channelsByLoop.get(loop);
        if (channel == null) {
            channel = device.newCompletionChannel();
            channelsByLoop.put(loop, channel);
        }
        return channel;
    }

    void releaseChannel(Object loop) throws IOException {
        CompletionChannel channel = channelsByLoop.get(loop);
        if (channel != null && !channel.hasQueues()) {
            channelsByLoop.remove(loop);
            channel.close();
        }
    }

    /** Starts the thread that takes the device's events, unless it is running. */
    void startEventThread() throws IOException {
        if (events == null) {
            events = new DeviceEvents(device, this::dispatch);
        }
    }

    /** Has {@code listener} told of the events of one queue pair, and of those that name none. Any thread. */
    void subscribe(int queuePair, Consumer<AsyncEvent> listener) {
        listenersByQueuePair.put(queuePair, listener);
    }

    void unsubscribe(int queuePair) {
        listenersByQueuePair.remove(queuePair);
    }

    private void dispatch(AsyncEvent event) {
        if (event.type() == AsyncEvent.Type.DEVICE_FATAL) {
            lost = true;
        }
        listenersByQueuePair.forEach((queuePair, listener) -> {
            if (!event.namesQueuePair() || event.element() == queuePair) {
                listener.accept(event);
            }
        });
    }

    @Override
    public void close() throws IOException {
        synchronized (OPEN) {
            if (--numUsers > 0) {
                return;
            }
            OPEN.remove(device.name(), this);
        }
        if (events != null) {
            events.close();
        }
        device.close();
    }
}
