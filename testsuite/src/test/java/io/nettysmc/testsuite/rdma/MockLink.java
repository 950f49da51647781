package io.nettysmc.testsuite.rdma;

import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.verbs.Completions;
import io.nettysmc.engine.verbs.Endpoint;
import io.nettysmc.engine.verbs.HostAdapters;
import io.nettysmc.engine.verbs.MessageLayout;
import io.nettysmc.engine.verbs.Port;
import io.nettysmc.engine.verbs.PortScanner;
import io.nettysmc.engine.verbs.Post;
import io.nettysmc.engine.verbs.Region;
import io.nettysmc.engine.wire.Cdc;
import io.nettysmc.engine.wire.LinkEnd;
import io.nettysmc.engine.wire.Llc;
import io.nettysmc.engine.wire.RingElement;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/** One end of a link, played by hand on a queue pair of its own. It sends whatever it is given. */
final class MockLink implements AutoCloseable {
    static final int RING = TwoLoops.RING;

    private static final AtomicLong PEER_IDS = new AtomicLong();
    private static final int MESSAGE = 256;
    private static final int RECEIVES = 64;
    private static final int CREDITS = RECEIVES / 2;
    /** The slots size the completion queue. A message is sent from the first, and may be as long as all of them. */
    private static final MessageLayout LAYOUT = new MessageLayout(32, RECEIVES, RECEIVES, MESSAGE);

    private static final long SEND_ID = -1;
    private static final int PSN = 1;
    private static final Endpoint.Tuning TUNING = new Endpoint.Tuning(6, 7, 18, 0, 0);

    /** Each mock is another process to the transport, and gets a link group of its own. */
    final long peerId = PEER_IDS.incrementAndGet();

    private final Memory memory = Memory.allocate(2 * RING + LAYOUT.size());
    private final Memory messages = memory.slice(2 * RING, LAYOUT.size());
    private final Port port;
    private final Endpoint pair;
    private final Completions completions;
    private final Region local;
    private final Region ring;
    private final Post slot;
    private final List<Object> received = new ArrayList<>();
    private int uncompleted;
    private int lastToken;

    MockLink(InetAddress address) throws IOException {
        port = PortScanner.scan().all().stream()
                .filter(candidate -> candidate.address().equals(address))
                .findFirst()
                .orElseThrow();
        pair = new HostAdapters().open(port, this, messages, LAYOUT);
        completions = pair.completions();
        local = pair.register(memory.slice(0, RING), Region.Access.LOCAL);
        ring = pair.register(memory.slice(RING, RING), Region.Access.REMOTE_WRITE);
        slot = pair.slots().get(0);
        pair.postReceives(0);
    }

    LinkEnd end() {
        return new LinkEnd(port.gid(), port.mac(), pair.qpNumber(), PSN, port.mtuCode());
    }

    /** Names a ring for a new connection. All of them lie in the same memory, whatever their size. */
    RingElement newRing(int size) {
        return new RingElement(ring.rkey(), ring.address(), size, ++lastToken);
    }

    ByteBuffer ringBytes(int offset, int length) {
        return ring.memory().buffer().slice(offset, length);
    }

    void connect(LinkEnd peer) throws IOException {
        pair.connect(peer, PSN, TUNING);
    }

    /** Runs CONFIRM LINK, and grants credits enough for a test. */
    void confirm(boolean client) throws IOException {
        if (client) {
            send(await(Llc.ConfirmLink.class, any -> true).reply(end()));
        } else {
            send(Llc.ConfirmLink.request(end(), 1));
            await(Llc.ConfirmLink.class, Llc::isReply);
        }
        grant(CREDITS);
    }

    void grant(int credits) throws IOException {
        byte[] message = new byte[Cdc.LENGTH];
        new Cdc().wrap(ByteBuffer.wrap(message), 0).start(Cdc.CREDIT_ONLY_TOKEN, 0, credits);
        send(message);
    }

    void send(Llc message) throws IOException {
        send(message.encode());
    }

    /** Has an RDMA write go ahead of the next message. */
    void write(byte[] bytes, RingElement target, int offset) {
        local.memory().buffer().put(0, bytes);
        slot.write(local, 0, bytes.length, target.address() + offset, target.rkey());
    }

    /** Returns when the message has arrived, or has failed. */
    void send(byte[] message) throws IOException {
        messages.buffer().put(LAYOUT.slotOffset(0), message);
        slot.send(message.length, SEND_ID, Post.SIGNALLED | Post.SOLICITED);
        uncompleted = 1;
        eventually(() -> {
            poll();
            assertThat(uncompleted).as("sends under way").isZero();
        });
    }

    /** Waits for an {@link Llc} or a {@link Cdc}, and meanwhile rejects any further link. */
    <T> T await(Class<T> type, Predicate<T> wanted) {
        List<T> found = new ArrayList<>();
        eventually(() -> {
            poll();
            for (Object message : List.copyOf(received)) {
                if (message instanceof Llc.AddLink add && !add.isReply() && received.remove(add)) {
                    send(add.reject());
                } else if (type.isInstance(message) && wanted.test(type.cast(message))) {
                    found.add(type.cast(message));
                }
            }
            assertThat(found).as("the wanted %s among %s", type, received).isNotEmpty();
        });
        return found.get(0);
    }

    private void poll() throws IOException {
        ByteBuffer buffer = messages.buffer();
        for (int i = 0, count = completions.poll(); i < count; i++) {
            long id = completions.wrId(i);
            if (id == SEND_ID) {
                uncompleted = 0;
            } else if (completions.status(i) == Completions.SUCCESS) {
                int at = LAYOUT.receiveOffset((int) (id - MessageLayout.FIRST_RECEIVE_ID));
                int length = completions.byteLength(i);
                received.add(
                        Cdc.isCdc(buffer, at, length) ? new Cdc().wrap(buffer, at) : Llc.decode(buffer, at, length));
            }
        }
    }

    @Override
    public void close() throws IOException {
        pair.close();
        memory.unmap();
    }
}
