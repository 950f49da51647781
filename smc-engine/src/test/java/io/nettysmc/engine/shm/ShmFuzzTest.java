package io.nettysmc.engine.shm;

import static io.nettysmc.engine.shm.RealEnd.RING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import io.nettysmc.engine.Fuzzer;
import io.nettysmc.engine.linux.Bytes;
import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.linux.SharedFile;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.Loops;
import io.nettysmc.engine.rendezvous.PeerProcess;
import io.nettysmc.engine.ring.Cursor;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.Traffic;
import io.nettysmc.engine.stream.Connection;
import io.nettysmc.engine.stream.ScriptedSocket;
import io.nettysmc.engine.stream.StreamContext;
import io.nettysmc.engine.stream.Streams;
import io.nettysmc.engine.upgrade.Budget;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * The fuzzer is the peer of a real connection on shared memory, and also its application. Whatever it writes, and in
 * whatever order, the engine throws nothing unchecked, reads only its ring, goes to sleep, and gives everything back.
 */
@EnabledIfSystemProperty(named = "smc.full", matches = "true", disabledReason = "It is long: use -Dsmc.full=true")
public class ShmFuzzTest {
    private static final int MAX_TURNS = 100;
    private static final byte IN_RING = 0x52;
    private static final int[] FIELDS = {
        SegmentLayout.PRODUCER,
        SegmentLayout.CONSUMER,
        SegmentLayout.BASE,
        SegmentLayout.ORIGIN,
        SegmentLayout.ATTENTION,
        SegmentLayout.HANDOVER
    };

    @Test
    void fuzz() throws Exception {
        byte[] example = new byte[256];
        new Random(0).nextBytes(example);
        ByteBuffer.wrap(example).put(MockPeer.proposal(RING));
        Fuzzer.run(ShmFuzzTest.class, 5_000, 1_200, List.of(example));
    }

    public static void fuzzerTestOneInput(FuzzedDataProvider data) throws IOException {
        decodeMessage(
                data.consumeBytes(data.consumeBoolean() ? data.consumeInt(1, ShmMessage.SIZE + 1) : ShmMessage.SIZE));
        Session session = new Session();
        while (data.remainingBytes() > 0 && !session.closing) {
            session.step(data);
        }
        session.finish();
    }

    private static void decodeMessage(byte[] bytes) throws Refusal {
        ShmMessage message;
        try {
            message = ShmMessage.decode(bytes, bytes.length);
        } catch (Refusal e) {
            assertEquals(Reason.PROTOCOL_ERROR, e.reason());
            return;
        }
        assertTrue(message.slot() >= 0 && message.slot() < Mailbox.SLOTS);
        assertEquals(message, ShmMessage.decode(message.encode(), ShmMessage.SIZE));
    }

    /** The real end is the server. */
    private static final class Session {
        static final byte[] RING_CONTENT = new byte[RING];
        static final Bytes BUFFER = new Bytes(RING + 1);
        static final Refusal LEAVING = new Refusal(Reason.RINGS_RELEASED, "The fuzzer gave up the rings.");
        static final PeerProcess PEER = PeerProcess.inThisNamespace(new UnixSocket.Credentials(1, 1));

        static {
            Arrays.fill(RING_CONTENT, IN_RING);
        }

        final ScriptedSocket socket = new ScriptedSocket();
        final Loop loop = Loops.strict(socket, () -> this.now);
        final StreamContext context = new StreamContext(loop, ByteBuffer.allocateDirect(StreamContext.SCRATCH_SIZE));
        final Budget budget = new Budget(RealEnd.LIMITS);
        final ShmFabric fabric = new ShmFabric(loop, budget);
        final Connection connection = new Connection(socket, new SocketSettings(), Loops.NOBODY, () -> {});
        final ShmLink link = fabric.serverLink(PEER, 1);
        final Memory mailboxes = SharedFile.map(link.invitation(), Mailbox.FILE_SIZE);
        final Memory segment = Memory.allocate(MockPeer.LAYOUT.size());
        final ShmConduit conduit;
        long now;
        long produced;
        long consumed;
        boolean started;
        boolean outputShut;
        boolean closing;
        boolean closed;

        Session() throws IOException {
            conduit = new ShmConduit(
                    fabric.poller,
                    link,
                    link.outlet,
                    fabric.poller.takeSlot(),
                    0,
                    budget.takeMemory(PEER, 2 * RING),
                    MockPeer.LAYOUT,
                    segment,
                    0);
            conduit.rmb().buffer().put(0, RING_CONTENT);
            connection.enter(context);
            connection.open(Streams.NO_OBSERVER);
            connection.tcpPath().input().expect(conduit.boundary());
            connection.ringPath().attach(conduit);
        }

        void step(FuzzedDataProvider data) throws IOException {
            switch (data.consumeInt(0, 15)) {
                case 0 -> store(data.consumeInt(0, 1) * 256 + data.pickValue(FIELDS), data.consumeLong());
                case 1 -> store(data.pickValue(FIELDS), data.consumeLong(-2, 300));
                case 2, 3 -> {
                    produced = Math.max(0, produced + data.consumeInt(-100, RING / 2));
                    long flags = data.consumeInt(0, 3) == 0 ? data.consumeInt(0, 0xFFFF) : 0;
                    store(SegmentLayout.PRODUCER, flags << SegmentLayout.FLAGS_SHIFT | Cursor.of(produced, RING));
                }
                case 4 -> {
                    consumed = Math.min(
                            consumed + data.consumeInt(0, RING),
                            connection.traffic().bytesWritten());
                    store(SegmentLayout.CONSUMER, Cursor.of(consumed, RING));
                }
                case 5 ->
                    mailboxes.putLongRelease(data.consumeInt(0, Mailbox.FILE_SIZE / 8 - 1) * 8, data.consumeLong());
                case 6 -> socket.feed(data.consumeBoolean() ? data.consumeBytes(20) : record(data));
                case 7, 8 -> read(data.consumeInt(1, RING + 1));
                case 9, 10 -> write(data.consumeInt(1, RING + 1));
                case 11 -> start();
                case 12 -> rarely(data.consumeInt(0, 15));
                default -> runUntilAsleep(data.consumeInt(0, 20));
            }
        }

        private byte[] record(FuzzedDataProvider data) {
            return ByteBuffer.allocate(20)
                    .putInt(data.consumeInt(1, 4) << 24)
                    .putInt(4)
                    .putLong(connection.traffic().bytesRead() + data.consumeInt(-4, 4))
                    .array();
        }

        private void rarely(int choice) throws IOException {
            switch (choice) {
                case 0 -> connection.ringPath().leaveRings(LEAVING);
                case 1 -> link.close();
                case 2 -> socket.feedEnd();
                case 3 -> close();
                case 4 -> shutdownOutput();
                default -> connection.settings().corked = choice == 5;
            }
        }

        private void shutdownOutput() throws IOException {
            outputShut = true;
            try {
                connection.writer().shutdownOutput();
            } catch (ErrnoException e) {
                assertEquals(ErrnoException.ENOTCONN, e.errno());
                assertNotNull(connection.failure(), "As on TCP, only a connection that was reset may refuse");
            }
        }

        private void store(int offset, long value) {
            if (connection.ringPath().hasRings()) {
                segment.putLongRelease(offset, value);
                new Mailbox(mailboxes, false).post(conduit.slot);
            }
        }

        private void start() {
            if (!started && connection.ringPath().hasRings()) {
                started = true;
                conduit.start(connection.tcpPath().output());
                connection.ringPath().startSending();
            }
        }

        private void read(int most) {
            Traffic before = connection.traffic();
            try {
                int count = Math.max(0, connection.reader().read(BUFFER.address, most));
                assertTrue(count <= most);
                assertEquals(before.bytesRead() + count, connection.traffic().bytesRead());
                if (connection.traffic().tcpBytesRead() == before.tcpBytesRead()) {
                    assertEquals(ByteBuffer.wrap(RING_CONTENT, 0, count), BUFFER.buffer.slice(0, count));
                }
            } catch (IOException e) {
                assertEquals(before, connection.traffic());
            }
        }

        private void write(int length) {
            long address = BUFFER.put(new byte[length]).address;
            try {
                long count = outputShut ? 0 : connection.writer().write(address, length);
                assertTrue(count >= 0 && count <= length);
            } catch (IOException e) {
                outputShut = true;
            }
        }

        private void runUntilAsleep(int millis) {
            now += TimeUnit.MILLISECONDS.toNanos(millis);
            boolean asleep = false;
            for (int turns = 0; !asleep; turns++) {
                assertTrue(turns < MAX_TURNS, "a busy loop");
                loop.work().runTimers(now);
                loop.work().poll();
                loop.work().runJobs();
                asleep = loop.work().arm();
                loop.work().disarm();
            }
        }

        private void close() throws IOException {
            if (!closing) {
                closing = true;
                connection.close(() -> closed = true);
            }
        }

        void finish() throws IOException {
            close();
            runUntilAsleep(100);
            assertTrue(closed, "a stuck close");
            fabric.close();
            context.close();
            mailboxes.unmap();
            assertFalse(loop.work().hasTimers()
                    || loop.work().hasJobs()
                    || loop.work().hasPollers());
            budget.takeMemory(PEER, RealEnd.LIMITS.memoryBudget());
        }
    }
}
