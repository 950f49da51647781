package io.nettysmc.engine.rdma;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.verbs.CompletionQueue;
import io.nettysmc.engine.verbs.Device;
import io.nettysmc.engine.verbs.MemoryRegion;
import io.nettysmc.engine.verbs.Port;
import io.nettysmc.engine.verbs.ProtectionDomain;
import io.nettysmc.engine.verbs.QueuePair;
import io.nettysmc.engine.verbs.Receives;
import io.nettysmc.engine.verbs.SendSlot;
import io.nettysmc.engine.wire.LinkEnd;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The verbs objects of one link, made and destroyed on the {@link SetupThread}. Each link has a device context and a
 * completion queue to itself, so that its events are its own and its queue can be sized never to overrun.
 */
final class LinkResources implements Closeable {
    /** Room for a CDC, and for any LLC message that is exchanged. */
    static final int MESSAGE_SIZE = 256;

    static final int RECEIVE_BATCH = 8;
    static final long FIRST_RECEIVE_ID = 1L << 62;

    private static final int SLOTS = 32;
    private static final int RECEIVES = 96;
    private static final int MIN_SLOTS = 2;
    private static final int MIN_RECEIVES = 4 * RECEIVE_BATCH;
    private static final int INLINE_BYTES = 128;
    private static final int POLL_BATCH = 32;

    static final int MEMORY_SIZE = (SLOTS + RECEIVES) * MESSAGE_SIZE;

    final Port port;
    final Device device;
    final ProtectionDomain domain;
    final CompletionQueue completions;
    final QueuePair pair;
    /** The slots' messages, then the receive buffers. */
    final Memory messages;

    final SendSlot[] slots;
    /** All are posted from the start. */
    final Receives[] batches;

    final int psn = ThreadLocalRandom.current().nextInt(1 << 24);

    /** The setup thread's. */
    final Set<Registration> registrations = new HashSet<>();

    /** Newest first. */
    private final Deque<Closeable> parts = new ArrayDeque<>();

    /** Closes {@code share}, its part of a budget, last of all, even if it fails. */
    LinkResources(Port port, Closeable share) throws IOException {
        this.port = port;
        keep(share);
        try {
            device = keep(Device.open(port.device()));
            domain = keep(device.newProtectionDomain());
            // After a failure every request completes, signalled or not. One more is the keep-alive.
            int sendDepth = SLOTS * SendSlot.MAX_REQUESTS + 1;
            completions = keep(device.newCompletionQueue(sendDepth + RECEIVES, POLL_BATCH));
            messages = Memory.allocate(MEMORY_SIZE);
            keep(messages::unmap);
            MemoryRegion region = keep(domain.register(messages, MemoryRegion.Access.LOCAL));
            keep(() -> List.copyOf(registrations).forEach(Registration::close));
            pair = keep(domain.newQueuePair(
                    port, completions, completions, new QueuePair.Capacity(sendDepth, RECEIVES, 2, INLINE_BYTES)));

            QueuePair.Capacity granted = pair.capacity();
            int receives = Math.min(RECEIVES, Math.min(granted.receiveDepth(), completions.size() / 2));
            int requests = Math.min(granted.sendDepth(), completions.size() - receives);
            slots = new SendSlot[Math.min(SLOTS, (requests - 1) / SendSlot.MAX_REQUESTS)];
            batches = new Receives[receives / RECEIVE_BATCH];
            if (slots.length < MIN_SLOTS || receives < MIN_RECEIVES || granted.sendSegments() < 2) {
                throw new Refusal(
                        Reason.RDMA_UNAVAILABLE, port.device() + " grants too small a queue pair: " + granted + '.');
            }
            prepare(region);
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    private <T extends Closeable> T keep(T part) {
        parts.push(part);
        return part;
    }

    private void prepare(MemoryRegion region) throws IOException {
        for (int i = 0; i < slots.length; i++) {
            slots[i] = pair.newSendSlot(region, slotOffset(i));
        }
        for (int i = 0; i < batches.length; i++) {
            int first = i * RECEIVE_BATCH;
            batches[i] = pair.newReceives(
                    region, receiveOffset(first), MESSAGE_SIZE, RECEIVE_BATCH, FIRST_RECEIVE_ID + first);
            batches[i].post();
        }
    }

    static int slotOffset(int slot) {
        return slot * MESSAGE_SIZE;
    }

    static int receiveOffset(int receive) {
        return (SLOTS + receive) * MESSAGE_SIZE;
    }

    /** This end, as CLC and LLC describe it. */
    LinkEnd end() {
        return new LinkEnd(port.gid(), port.mac(), pair.number(), psn, port.mtuCode());
    }

    /** The queue pair goes first, so that the device has stopped using the memory before it is unmapped. */
    @Override
    public void close() {
        parts.forEach(SetupThread::closeNow);
        parts.clear();
    }
}
