package io.nettysmc.engine.ring;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nettysmc.engine.Seeds;
import io.nettysmc.engine.linux.Bytes;
import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.status.Counters;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One direction of a pair of real rings, against a model that only counts. */
class RingsTest {
    private static final Bytes BYTES = new Bytes(1 << 17);

    @Test
    void followTheModel() {
        Seeds.forAll(300, random -> {
            int rmb = 1 << random.nextInt(4, 17);
            try (Direction direction = new Direction(rmb, 2 * rmb >> random.nextInt(4))) {
                for (int step = 0; step < 300; step++) {
                    direction.step(random);
                }
                direction.drain();
            }
        });
    }

    @Test
    void carryOnPastTheOverflowOfTheWrapCount() {
        Seeds.forAll(1, random -> {
            try (Direction direction = new Direction(16, 16)) {
                while (direction.read < 16L * (65_536 + 100)) {
                    direction.step(random);
                }
            }
        });
    }

    @Test
    void takeAnyCursorsOnlyIfAnHonestPeerCouldHaveSentThem() {
        Seeds.forAll(3_000, random -> {
            int size = 64;
            try (Direction direction = new Direction(size, size)) {
                for (int step = random.nextInt(40); step > 0; step--) {
                    direction.step(random);
                }
                long producer = Math.max(0, direction.arrived + random.nextInt(-size, 2 * size));
                direction.reader.listener().onCdc(Cursor.of(producer, size), 0, 0, 0);
                assertVerdict(direction.reader, producer <= direction.reported + size);
                long known = direction.reader.state.failure() == null ? producer : 0;
                assertEquals(Math.max(known, direction.arrived) - direction.read, direction.reader.rx.readable());

                long consumer = Math.max(0, direction.written + random.nextInt(-2 * size, size));
                direction.writer.listener().onCdc(0, Cursor.of(consumer, size), 0, 0);
                assertVerdict(direction.writer, consumer <= direction.written);
                assertTrue(direction.writer.tx.window() <= size);
            }
        });
    }

    @ParameterizedTest
    @CsvSource({
        // producer, consumer, base, while one byte is unread
        "64, 0, 0, false",
        "4294967295, 0, 0, false",
        "281474976710656, 0, 0, false",
        "0, 64, 0, false",
        "0, -1, 0, false",
        "1, 0, -1, false",
        "1, 0, 9223372036854775807, false",
        "2, 0, 5, true"
    })
    void refuseImpossibleValues(long producer, long consumer, long base, boolean unread) throws IOException {
        try (Direction direction = new Direction(64, 64)) {
            direction.reader.listener().onCdc(unread ? 1 : 0, 0, 0, 0);
            direction.reader.listener().onCdc(producer, consumer, 0, base);
            assertVerdict(direction.reader, false);
        }
    }

    private static void assertVerdict(Rings rings, boolean honest) {
        if (honest) {
            assertNull(rings.state.failure());
        } else {
            assertNotNull(rings.state.failure());
            assertEquals(Reason.PROTOCOL_ERROR, rings.state.failure().reason());
            assertTrue(rings.isOver());
        }
    }

    private record Cdc(long produced, long producer, long consumer, int flags) {}

    private static final class Direction implements AutoCloseable {
        final int size;
        final QueueConduit out;
        final QueueConduit back;
        final Rings writer;
        final Rings reader;
        final Queue<Long> uncompleted = new ArrayDeque<>();
        final Queue<Long> reports = new ArrayDeque<>();

        // The model's counts of bytes. Each is at most the one before it, except that read may pass completed.
        long written;
        long arrived;
        long completed;
        long read;
        long reported;
        long acknowledged;

        boolean requested;
        boolean readerReportsAll;
        Cdc stale;

        Direction(int size, int sndbufSize) throws IOException {
            this.size = size;
            out = new QueueConduit(Memory.allocate(sndbufSize), Memory.allocate(size), size);
            back = new QueueConduit(Memory.allocate(size), Memory.allocate(size), size);
            writer = new Rings(out, new Counters(), () -> {});
            reader = new Rings(back, new Counters(), () -> {});
        }

        static byte content(long count) {
            return (byte) (count % 251);
        }

        void step(SplittableRandom random) {
            switch (random.nextInt(6)) {
                case 0 -> write(random.nextBoolean() ? writer.tx.room() : random.nextInt(writer.tx.room() + 1));
                case 1 -> deliver();
                case 2 -> complete();
                case 3 -> read(random.nextBoolean() ? reader.rx.readable() : random.nextInt(reader.rx.readable() + 1));
                case 4 -> acknowledge();
                default -> rarely(random.nextInt(100));
            }
            long window = size - (written - acknowledged);
            long unconfirmed = written - Math.max(completed, acknowledged);
            assertEquals(window, writer.tx.window());
            assertEquals(unconfirmed, writer.tx.unconfirmed());
            assertEquals(Math.min(window, out.sndbuf.size() - unconfirmed), writer.tx.room());
            assertEquals(arrived - read, reader.rx.readable());
            assertEquals(read, reader.rx.offset());
            assertNull(writer.state.failure());
            assertNull(reader.state.failure());
        }

        private void rarely(int choice) {
            if (choice == 0) {
                requested = true;
                writer.requestUpdates();
            } else if (choice < 10 && requested && writer.tx.isDrained()) {
                requested = false;
                writer.tx.resumeAt(written);
            } else if (choice < 20 && stale != null && stale.produced < arrived && arrived < 1000L * size) {
                reader.listener().onCdc(stale.producer, stale.consumer, stale.flags ^ Snapshot.WRITE_BLOCKED, 0);
            } else if (choice < 30) {
                writer.tx.copyUnconfirmed(BYTES.address);
                verifyContent(writer.tx.unconfirmed(), written - writer.tx.unconfirmed());
            }
        }

        private static void verifyContent(int length, long count) {
            for (int i = 0; i < length; i++) {
                assertEquals(content(count + i), BYTES.buffer.get(i));
            }
        }

        private void write(int length) {
            byte[] bytes = new byte[length];
            for (int i = 0; i < length; i++) {
                bytes[i] = content(written++);
            }
            if (length > 0) {
                writer.tx.put(BYTES.put(bytes).address, length);
                writer.send();
                int flags = out.sent.getLast().flags;
                assertEquals(written - acknowledged == size, (flags & Snapshot.WRITE_BLOCKED) != 0);
                assertEquals(requested, (flags & Snapshot.UPDATE_REQUESTED) != 0);
            }
        }

        private void deliver() {
            Cdc cdc = out.sent.poll();
            if (cdc != null) {
                for (; arrived < cdc.produced; arrived++) {
                    byte value = out.sndbuf.buffer().get((int) (arrived % out.sndbuf.size()));
                    back.rmb.buffer().put((int) (arrived % size), value);
                }
                uncompleted.add(cdc.produced);
                stale = stale == null ? cdc : stale;
                readerReportsAll = cdc.flags != 0;
                reader.listener().onCdc(cdc.producer, cdc.consumer, cdc.flags, 0);
                reader.respond();
                verifyUpdateRule();
            }
        }

        private void complete() {
            if (!uncompleted.isEmpty()) {
                completed = uncompleted.remove();
                writer.listener().onDelivered(completed);
            }
        }

        private void read(int length) {
            if (length > 0) {
                reader.take(BYTES.put(new byte[length]).address, length);
                verifyContent(length, read);
                read += length;
                verifyUpdateRule();
            }
        }

        /** Unasked, the reader reports only if the writer thinks the ring half full, and the gain is worth it. */
        private void verifyUpdateRule() {
            long gain = read - reported;
            boolean worthIt = 4 * gain > size || (10 * gain > size && gain > 2048);
            if (readerReportsAll ? gain > 0 : worthIt && 2 * (arrived - reported) >= size) {
                reported = read;
                reports.add(read);
            }
            assertEquals(reports.size(), back.sent.size(), "window updates");
        }

        private void acknowledge() {
            Cdc cdc = back.sent.poll();
            if (cdc != null) {
                acknowledged = reports.remove();
                writer.listener().onCdc(cdc.producer, cdc.consumer, cdc.flags, 0);
            }
        }

        /** Once all is read, the rule must have left the writer at least half the ring. */
        void drain() {
            while (!out.sent.isEmpty()) {
                deliver();
            }
            read(reader.rx.readable());
            while (!back.sent.isEmpty()) {
                acknowledge();
            }
            assertEquals(written, read);
            assertTrue(writer.tx.window() > size / 2);
            assertTrue(writer.tx.isDrained() || !readerReportsAll);
        }

        @Override
        public void close() {
            out.release();
            back.release();
        }
    }

    /** Keeps its CDCs for the test to carry. */
    private record QueueConduit(Memory sndbuf, Memory rmb, int peerRmbSize, ArrayDeque<Cdc> sent) implements Conduit {
        QueueConduit(Memory sndbuf, Memory rmb, int peerRmbSize) {
            this(sndbuf, rmb, peerRmbSize, new ArrayDeque<>());
        }

        @Override
        public void send(Snapshot snapshot) {
            sent.add(new Cdc(snapshot.produced(), snapshot.producer(), snapshot.consumer(), snapshot.flags()));
        }

        @Override
        public Runnable charge(int bytes) {
            return () -> {};
        }

        @Override
        public void release() {
            sndbuf.unmap();
            rmb.unmap();
        }

        @Override
        public ConduitTraits traits() {
            return TestTraits.REMOTE;
        }

        @Override
        public void requestSend() {}

        @Override
        public boolean canSend() {
            return true;
        }

        @Override
        public boolean isSettled() {
            return sent.isEmpty();
        }

        @Override
        public void open(Listener listener) {}

        @Override
        public void poll() {}

        @Override
        public void pollIfPeerGone() {}

        @Override
        public void abandon(Refusal why) {}
    }
}
