package io.nettysmc.benchmarks.load.verbs;

import io.nettysmc.benchmarks.load.Transport;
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
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;

/**
 * One end of a queue pair, for ping-pong only: an answer shows that the last message has arrived, so nothing needs flow
 * control. Each message is one post, of an RDMA write and a send as long as a CDC. One thread uses it.
 */
final class VerbsPipe {
    /** Receives are posted, and sends signalled, this many at a time. */
    private static final int BATCH = 32;

    /** One batch of receives stays posted while the other is posted again. The slots only size the send queue. */
    private static final MessageLayout LAYOUT = new MessageLayout(2 * BATCH, 2 * BATCH, BATCH, Cdc.LENGTH);

    private static final long SEND_ID = -1;
    private static final Endpoint.Tuning TUNING = new Endpoint.Tuning(6, 6, 18, 0, 0);

    private final Completions completions;
    private final Waiter waiter;
    private final Region outbox;
    private final Region inbox;
    private final Post slot;
    private final Endpoint pair;

    private final long peerAddress;
    private final int peerKey;
    private long sent;

    /** Connects to the other end of {@code socket}, on the RDMA port that has its local address. */
    VerbsPipe(Socket socket, Transport transport, int size) throws IOException {
        Port port = PortScanner.scan().forAddress(socket.getLocalAddress());
        if (port == null) {
            throw new IOException("No RDMA port has the address " + socket.getLocalAddress() + "; change --host");
        }
        Memory notes = Memory.allocate(LAYOUT.size());
        pair = new HostAdapters().open(port, this, notes, LAYOUT);
        completions = pair.completions();
        waiter = Waiter.of(transport, completions);
        outbox = pair.register(Memory.allocate(size), Region.Access.LOCAL);
        inbox = pair.register(Memory.allocate(size), Region.Access.REMOTE_WRITE);
        slot = pair.slots().get(0);
        pair.postReceives(0);
        pair.postReceives(1);

        DataOutputStream out = new DataOutputStream(socket.getOutputStream());
        DataInputStream in = new DataInputStream(socket.getInputStream());
        out.writeUTF(port.gid().getHostAddress());
        out.writeLong(port.mac());
        out.writeInt(pair.qpNumber());
        out.writeInt(port.mtuCode());
        out.writeLong(inbox.address());
        out.writeInt(inbox.rkey());
        pair.connect(
                new LinkEnd(InetAddress.getByName(in.readUTF()), in.readLong(), in.readInt(), 0, in.readInt()),
                0,
                TUNING);
        peerAddress = in.readLong();
        peerKey = in.readInt();
        // Neither end may send before the other is connected.
        out.writeBoolean(true);
        in.readBoolean();
    }

    void send(byte[] message) throws IOException {
        outbox.memory().buffer().put(0, message);
        int flags = Post.SOLICITED | (++sent % BATCH == 0 ? Post.SIGNALLED : 0);
        slot.write(outbox, 0, message.length, peerAddress, peerKey).send(Cdc.LENGTH, SEND_ID, flags);
    }

    void receive(byte[] message) throws IOException {
        do {
            waiter.await();
        } while (!takeCompletions());
        inbox.memory().buffer().get(0, message);
    }

    /** Returns whether a message has come. */
    private boolean takeCompletions() throws IOException {
        boolean arrived = false;
        int count = completions.poll();
        for (int i = 0; i < count; i++) {
            if (completions.status(i) != Completions.SUCCESS) {
                throw new IOException("The queue pair failed: " + Completions.describe(completions.status(i)));
            }
            long id = completions.wrId(i);
            if (id != SEND_ID) {
                arrived = true;
                if ((id + 1) % BATCH == 0) {
                    pair.postReceives((int) (id - MessageLayout.FIRST_RECEIVE_ID) / BATCH);
                }
            }
        }
        return arrived;
    }
}
