package io.nettysmc.engine.verbs;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.settings.PortSelector;
import io.nettysmc.engine.wire.LinkEnd;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;

/** One end of a test connection. */
final class End implements Closeable {
    static final int MESSAGE_SIZE = 64;
    static final int RING_SIZE = 64 * 1024;
    static final int RECEIVES = 8;
    static final long FIRST_RECEIVE = MessageLayout.FIRST_RECEIVE_ID;

    /** Gives up after about 130 ms, and at once if the peer has no receive. */
    static final Endpoint.Tuning IMPATIENT = new Endpoint.Tuning(1, 0, 14, 0, 0);

    private static final Endpoint.Tuning PATIENT = new Endpoint.Tuning(6, 0, 18, 0, 0);

    final Port port;
    final MessageLayout layout;
    final Memory memory = Memory.allocate(3 * RING_SIZE);
    final Memory messages = memory.slice(2 * RING_SIZE, RING_SIZE);
    final QueuePair pair;
    final Completions queue;
    final Region source;
    final Region ring;
    final Post slot;

    record Completion(long wrId, int status) {}

    End(Port port) throws IOException {
        this(port, RECEIVES, QueuePair.INLINE_BYTES);
    }

    End(Port port, int receiveBatch, int inlineBytes) throws IOException {
        this.port = port;
        layout = new MessageLayout(5, RECEIVES, receiveBatch, MESSAGE_SIZE);
        pair = new QueuePair(port, this, messages, layout, inlineBytes);
        queue = pair.completions();
        source = pair.register(memory.slice(0, RING_SIZE), Region.Access.LOCAL);
        ring = pair.register(memory.slice(RING_SIZE, RING_SIZE), Region.Access.REMOTE_WRITE);
        slot = pair.slots().get(0);
    }

    /** The port that the property {@code smc.test.port} names, or any active one, with an address of this family. */
    static Port port(Class<? extends InetAddress> family) throws IOException {
        String chosen = System.getProperty("smc.test.port");
        return PortScanner.scan().all().stream()
                .filter(port -> chosen == null || port.matches(PortSelector.parse(chosen)))
                .filter(port -> port.isActive()
                        && family.isInstance(port.address())
                        && !port.address().isLinkLocalAddress())
                .findFirst()
                .orElseThrow(() -> new AssertionError("no active RDMA port has an " + family.getSimpleName()));
    }

    static void connect(End a, End b) throws IOException {
        a.connect(b, PATIENT);
        b.connect(a, PATIENT);
    }

    void connect(End peer, Endpoint.Tuning tuning) throws IOException {
        pair.connect(
                new LinkEnd(peer.port.gid(), peer.port.mac(), peer.pair.qpNumber(), peer.psn(), peer.port.mtuCode()),
                psn(),
                tuning);
    }

    private int psn() {
        return pair.qpNumber() * 7919 & 0xFFFFFF;
    }

    /** Takes every event, and returns their number. */
    int consumeEvents() throws IOException {
        int count = 0;
        for (long fired; (fired = queue.events().next()) != CompletionEvents.NONE; ) {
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
        pair.close();
        memory.unmap();
    }
}
