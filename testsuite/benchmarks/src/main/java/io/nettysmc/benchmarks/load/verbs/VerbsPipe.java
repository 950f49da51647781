package io.nettysmc.benchmarks.load.verbs;

import io.nettysmc.benchmarks.load.Transport;
import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.verbs.CompletionQueue;
import io.nettysmc.engine.verbs.Device;
import io.nettysmc.engine.verbs.MemoryRegion;
import io.nettysmc.engine.verbs.Port;
import io.nettysmc.engine.verbs.PortScanner;
import io.nettysmc.engine.verbs.ProtectionDomain;
import io.nettysmc.engine.verbs.QueuePair;
import io.nettysmc.engine.verbs.Receives;
import io.nettysmc.engine.verbs.SendSlot;
import io.nettysmc.engine.verbs.Verbs;
import io.nettysmc.engine.wire.Cdc;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;

/**
 * One end of a queue pair, for ping-pong only: an answer shows that the last message has arrived, so nothing needs flow
 * control. Each message is one post, of an RDMA write and a send as long as a CDC. One thread uses it.
 */
final class VerbsPipe {
    /** Receives are posted, and sends signalled, this many at a time. */
    private static final int BATCH = 32;

    private static final int INLINE_BYTES = 128;
    private static final long SEND_ID = -1;
    private static final QueuePair.Tuning TUNING = new QueuePair.Tuning(6, 6, 18, 0, 0);

    private final CompletionQueue completions;
    private final Waiter waiter;
    private final MemoryRegion outbox;
    private final MemoryRegion inbox;
    private final SendSlot slot;
    /** One stays posted while the other is posted again. */
    private final Receives[] batches = new Receives[2];

    private final long peerAddress;
    private final int peerKey;
    private long sent;

    /** Connects to the other end of {@code socket}, on the RDMA port that has its local address. */
    VerbsPipe(Socket socket, Transport transport, int size) throws IOException {
        Verbs.ensureAvailability();
        Port port = PortScanner.scan().forAddress(socket.getLocalAddress());
        if (port == null) {
            throw new IOException("No RoCE v2 port has the address " + socket.getLocalAddress() + "; change --host");
        }
        Device device = Device.open(port.device());
        ProtectionDomain domain = device.newProtectionDomain();
        completions = device.newCompletionQueue(device.newCompletionChannel(), 8 * BATCH, BATCH);
        waiter = Waiter.of(transport, completions);
        outbox = domain.register(Memory.allocate(size), MemoryRegion.Access.LOCAL);
        inbox = domain.register(Memory.allocate(size), MemoryRegion.Access.REMOTE_WRITE);
        int receives = batches.length * BATCH;
        MemoryRegion notes = domain.register(Memory.allocate((receives + 1) * Cdc.LENGTH), MemoryRegion.Access.LOCAL);
        QueuePair pair = domain.newQueuePair(
                port, completions, completions, new QueuePair.Capacity(4 * BATCH, receives, 1, INLINE_BYTES));
        slot = pair.newSendSlot(notes, receives * Cdc.LENGTH);
        for (int i = 0; i < batches.length; i++) {
            int first = i * BATCH;
            batches[i] = pair.newReceives(notes, first * Cdc.LENGTH, Cdc.LENGTH, BATCH, first);
            batches[i].post();
        }

        DataOutputStream out = new DataOutputStream(socket.getOutputStream());
        DataInputStream in = new DataInputStream(socket.getInputStream());
        out.writeInt(pair.number());
        out.writeInt(port.mtuCode());
        out.writeLong(inbox.address());
        out.writeInt(inbox.rkey());
        pair.connect(new QueuePair.Peer(socket.getInetAddress(), in.readInt(), 0, in.readInt()), 0, TUNING);
        peerAddress = in.readLong();
        peerKey = in.readInt();
        // Neither end may send before the other is connected.
        out.writeBoolean(true);
        in.readBoolean();
    }

    void send(byte[] message) throws IOException {
        outbox.memory().buffer().put(0, message);
        int flags = SendSlot.SOLICITED | (++sent % BATCH == 0 ? SendSlot.SIGNALLED : 0);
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
            if (completions.status(i) != CompletionQueue.SUCCESS) {
                throw new IOException("The queue pair failed: " + CompletionQueue.describe(completions.status(i)));
            }
            long id = completions.wrId(i);
            if (id != SEND_ID) {
                arrived = true;
                if ((id + 1) % BATCH == 0) {
                    batches[(int) id / BATCH].post();
                }
            }
        }
        return arrived;
    }
}
