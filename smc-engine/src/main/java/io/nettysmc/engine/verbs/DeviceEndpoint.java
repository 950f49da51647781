package io.nettysmc.engine.verbs;

import io.nettysmc.engine.linux.Memory;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;

/**
 * An endpoint on a real device. It has a protection domain to itself, so that its peer can reach no other's rings, and
 * a completion queue, so that this can be sized never to overrun.
 */
final class DeviceEndpoint implements Endpoint {
    private static final int INLINE_BYTES = 128;
    private static final int POLL_BATCH = 32;

    /** What {@link #close} must close, newest first. */
    private final Deque<Closeable> parts = new ArrayDeque<>();

    private final SharedDevice shared;
    private final ProtectionDomain domain;
    private final CompletionQueue completions;
    private final QueuePair pair;
    private final List<SendSlot> slots = new ArrayList<>();
    private final List<Receives> batches = new ArrayList<>();

    DeviceEndpoint(Port port, Object loop, Memory messages, MessageLayout layout) throws IOException {
        try {
            shared = keep(SharedDevice.acquire(port.device()));
            shared.startEventThread();
            Device device = shared.device;
            parts.push(() -> shared.releaseChannel(loop));
            CompletionChannel channel = shared.channelOf(loop);
            domain = keep(device.newProtectionDomain());
            // After a failure every request completes, signalled or not. One more is the keep-alive.
            int sendDepth = layout.slots() * SendSlot.MAX_REQUESTS + 1;
            completions = keep(device.newCompletionQueue(channel, sendDepth + layout.receives(), POLL_BATCH));
            MemoryRegion region = keep(domain.register(messages, MemoryRegion.Access.LOCAL));
            pair = keep(domain.newQueuePair(
                    port,
                    completions,
                    completions,
                    new QueuePair.Capacity(sendDepth, layout.receives(), 2, INLINE_BYTES)));
            parts.push(() -> shared.unsubscribe(pair.number()));
            prepare(region, layout);
        } catch (IOException | RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    private <T extends Closeable> T keep(T part) {
        parts.push(part);
        return part;
    }

    private void prepare(MemoryRegion region, MessageLayout layout) throws IOException {
        QueuePair.Capacity granted = pair.capacity();
        int receives = Math.min(layout.receives(), Math.min(granted.receiveDepth(), completions.size() / 2));
        int requests = granted.sendSegments() < 2 ? 0 : Math.min(granted.sendDepth(), completions.size() - receives);
        for (int i = 0; i < Math.min(layout.slots(), (requests - 1) / SendSlot.MAX_REQUESTS); i++) {
            slots.add(pair.newSendSlot(region, layout.slotOffset(i)));
        }
        int batch = layout.receiveBatch();
        for (int first = 0; first + batch <= receives; first += batch) {
            batches.add(pair.newReceives(
                    region,
                    layout.receiveOffset(first),
                    layout.messageSize(),
                    batch,
                    MessageLayout.FIRST_RECEIVE_ID + first));
        }
    }

    @Override
    public int qpNumber() {
        return pair.number();
    }

    @Override
    public List<SendSlot> slots() {
        return slots;
    }

    @Override
    public int numReceiveBatches() {
        return batches.size();
    }

    @Override
    public void postReceives(int batch) throws IOException {
        batches.get(batch).post();
    }

    @Override
    public Completions completions() {
        return completions;
    }

    @Override
    public void subscribe(Consumer<AsyncEvent> listener) {
        shared.subscribe(pair.number(), listener);
    }

    @Override
    public Region register(Memory memory, MemoryRegion.Access access) throws IOException {
        return domain.register(memory, access);
    }

    @Override
    public void connect(QueuePair.Peer peer, int psn, QueuePair.Tuning tuning) throws IOException {
        pair.connect(peer, psn, tuning);
    }

    /** The lock keeps another thread from destroying the pair meanwhile. */
    @Override
    public synchronized void toError() throws IOException {
        pair.toError();
    }

    /** Closes every part, the queue pair first, and throws the first failure. */
    @Override
    public synchronized void close() throws IOException {
        IOException failure = null;
        while (!parts.isEmpty()) {
            try {
                parts.pop().close();
            } catch (IOException e) {
                failure = failure == null ? e : failure;
            }
        }
        if (failure != null) {
            throw failure;
        }
    }
}
