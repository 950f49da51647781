package io.nettysmc.engine.verbs;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.settings.PortSelector;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;

/** One end of a test connection, with a device context of its own. */
final class End implements Closeable {
    static final int MESSAGE_SIZE = 64;
    static final int RING_SIZE = 64 * 1024;
    static final int RECEIVES = 8;
    static final long FIRST_RECEIVE = 1000;
    static final QueuePair.Capacity CAPACITY = new QueuePair.Capacity(16, RECEIVES, 2, 128);

    /** Gives up after about 130 ms, and at once if the peer has no receive. */
    static final QueuePair.Tuning IMPATIENT = new QueuePair.Tuning(1, 0, 14, 0, 0);

    private static final QueuePair.Tuning PATIENT = new QueuePair.Tuning(6, 0, 18, 0, 0);

    final Port port;
    final Device device;
    final ProtectionDomain domain;
    final CompletionChannel channel;
    final CompletionQueue queue;
    final Memory memory = Memory.allocate(3 * RING_SIZE);
    final MemoryRegion source;
    final MemoryRegion ring;
    final MemoryRegion messages;
    final QueuePair pair;
    final SendSlot slot;
    final Receives receives;

    record Completion(long wrId, int status) {}

    End(Port port) throws IOException {
        this.port = port;
        device = Device.open(port.device());
        domain = device.newProtectionDomain();
        channel = device.newCompletionChannel();
        queue = device.newCompletionQueue(channel, 64, 4);
        source = domain.register(memory.slice(0, RING_SIZE), MemoryRegion.Access.LOCAL);
        ring = domain.register(memory.slice(RING_SIZE, RING_SIZE), MemoryRegion.Access.REMOTE_WRITE);
        messages = domain.register(memory.slice(2 * RING_SIZE, RING_SIZE), MemoryRegion.Access.LOCAL);
        pair = domain.newQueuePair(port, queue, queue, CAPACITY);
        slot = pair.newSendSlot(messages, RECEIVES * MESSAGE_SIZE);
        receives = pair.newReceives(messages, 0, MESSAGE_SIZE, RECEIVES, FIRST_RECEIVE);
    }

    /** The port that the property {@code smc.test.port} names, or else any active one, with a GID of this family. */
    static Port port(Class<? extends InetAddress> family) throws IOException {
        String chosen = System.getProperty("smc.test.port");
        return PortScanner.scan().all().stream()
                .filter(port -> chosen == null || port.matches(PortSelector.parse(chosen)))
                .filter(port -> port.isActive()
                        && family.isInstance(port.gid())
                        && !port.gid().isLinkLocalAddress())
                .findFirst()
                .orElseThrow(() -> new AssertionError("no active RoCE v2 port has an " + family.getSimpleName()));
    }

    static void connect(End a, End b) throws IOException {
        a.connect(b, PATIENT);
        b.connect(a, PATIENT);
    }

    void connect(End peer, QueuePair.Tuning tuning) throws IOException {
        pair.connect(
                new QueuePair.Peer(peer.port.gid(), peer.pair.number(), peer.psn(), peer.port.mtuCode()),
                psn(),
                tuning);
    }

    private int psn() {
        return pair.number() * 7919 & 0xFFFFFF;
    }

    /** Takes every event, and returns their number. */
    int consumeEvents() throws IOException {
        int count = 0;
        for (long fired; (fired = channel.next()) != CompletionEvents.NONE; ) {
            count += fired == queue.id() ? 1 : 0;
        }
        return count;
    }

    /** Polls until at least {@code count} completions have come. The test's time-out interrupts it. */
    List<Completion> await(int count) throws IOException, InterruptedException {
        List<Completion> completions = new ArrayList<>();
        while (completions.size() < count) {
            Thread.sleep(1);
            int polled = queue.poll();
            for (int i = 0; i < polled; i++) {
                completions.add(new Completion(queue.wrId(i), queue.status(i)));
            }
        }
        return completions;
    }

    @Override
    public void close() throws IOException {
        for (Closeable part : List.of(pair, messages, ring, source, queue, channel, domain, device)) {
            part.close();
        }
        memory.unmap();
    }
}
