package io.nettysmc.benchmarks.load.verbs;

import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Transport;
import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.verbs.Completions;
import io.nettysmc.engine.verbs.Endpoint;
import io.nettysmc.engine.verbs.HostAdapters;
import io.nettysmc.engine.verbs.MessageLayout;
import io.nettysmc.engine.verbs.Port;
import io.nettysmc.engine.verbs.PortScanner;
import io.nettysmc.engine.verbs.Post;
import io.nettysmc.engine.wire.LinkEnd;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;

/**
 * One end of a queue pair that does the least possible. Each message is one send, from registered memory into a posted
 * receive, and nothing is copied. Only its last eight bytes are read. The caller keeps at most {@link #window} messages
 * unanswered. One thread uses it.
 */
final class VerbsPipe {
    /** Receives are posted, and sends signalled, this many at a time. */
    static final int BATCH = 16;

    /** What ends a round's last message. Any other ends with 0, and a count is never negative. */
    static final long LAST = -1;

    private static final int ORDINARY_SLOT = 0;
    private static final int LAST_SLOT = 1;
    private static final int COUNT_SLOT = 2;
    private static final int MIN_WINDOW = 3 * BATCH;
    private static final long SEND_ID = -1;
    private static final Endpoint.Tuning TUNING = new Endpoint.Tuning(6, 6, 18, 0, 0);

    final int window;

    private final MessageLayout layout;
    private final ByteBuffer messages;
    private final Endpoint pair;
    private final Post[] slots;
    private final Completions completions;
    private final Waiter waiter;
    private long sent;

    // The completions of the latest poll: taken <= polled.
    private int taken;
    private int polled;

    /** Connects to the other end of {@code socket}, on the RDMA port that has its local address. */
    VerbsPipe(Socket socket, Transport transport, Scenario scenario) throws IOException {
        Port port = PortScanner.scan().forAddress(socket.getLocalAddress());
        if (port == null) {
            throw new IOException("No RDMA port has the address " + socket.getLocalAddress() + "; use an adapter's");
        }
        window = Math.max(MIN_WINDOW, scenario.connections());
        // One batch of receives may wait to be posted again. Most slots only size the send queue.
        layout = new MessageLayout(window / 2 + BATCH, window + BATCH, BATCH, scenario.size());
        Memory memory = Memory.allocate(layout.size());
        messages = memory.buffer().putLong(layout.slotOffset(LAST_SLOT) + scenario.size() - Long.BYTES, LAST);
        pair = new HostAdapters().open(port, this, memory, layout);
        slots = pair.slots().toArray(Post[]::new);
        completions = pair.completions();
        waiter = Waiter.of(transport, completions);
        for (int batch = 0; batch < layout.receives() / BATCH; batch++) {
            pair.postReceives(batch);
        }

        DataOutputStream out = new DataOutputStream(socket.getOutputStream());
        DataInputStream in = new DataInputStream(socket.getInputStream());
        out.writeUTF(port.gid().getHostAddress());
        out.writeLong(port.mac());
        out.writeInt(pair.qpNumber());
        out.writeInt(port.mtuCode());
        LinkEnd peer = new LinkEnd(InetAddress.getByName(in.readUTF()), in.readLong(), in.readInt(), 0, in.readInt());
        pair.connect(peer, 0, TUNING);
        // Neither end may send before the other is connected.
        out.writeBoolean(true);
        in.readBoolean();
    }

    void send(boolean last) throws IOException {
        post(last ? LAST_SLOT : ORDINARY_SLOT, layout.messageSize());
    }

    /** Counts only grow, so it does no harm if an earlier one that has yet to leave carries this one. */
    void sendCount(long count) throws IOException {
        messages.putLong(layout.slotOffset(COUNT_SLOT), count);
        post(COUNT_SLOT, Long.BYTES);
    }

    private void post(int slot, int length) throws IOException {
        slots[slot].send(length, SEND_ID, Post.SOLICITED | (++sent % BATCH == 0 ? Post.SIGNALLED : 0));
    }

    /** Waits for a message, and returns its last eight bytes. */
    long receive() throws IOException {
        int index;
        do {
            index = nextCompletion();
        } while (completions.wrId(index) == SEND_ID);
        int receive = (int) (completions.wrId(index) - MessageLayout.FIRST_RECEIVE_ID);
        long value = messages.getLong(layout.receiveOffset(receive) + completions.byteLength(index) - Long.BYTES);
        if ((receive + 1) % BATCH == 0) {
            pair.postReceives(receive / BATCH);
        }
        return value;
    }

    private int nextCompletion() throws IOException {
        if (taken == polled) {
            taken = 0;
            while ((polled = completions.poll()) == 0) {
                waiter.await();
            }
        }
        if (completions.status(taken) != Completions.SUCCESS) {
            throw new IOException("The queue pair failed: " + Completions.describe(completions.status(taken)));
        }
        return taken++;
    }
}
