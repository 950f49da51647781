package io.nettysmc.engine.shm;

import static io.nettysmc.engine.shm.RealEnd.RING;
import static io.nettysmc.engine.shm.SegmentLayout.BASE;
import static io.nettysmc.engine.shm.SegmentLayout.CONSUMER;
import static io.nettysmc.engine.shm.SegmentLayout.HANDOVER;
import static io.nettysmc.engine.shm.SegmentLayout.PRODUCER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.junit.jupiter.api.Named.named;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.nettysmc.engine.Seeds;
import io.nettysmc.engine.ring.Cursor;
import io.nettysmc.engine.ring.Snapshot;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.StreamPath;
import java.nio.ByteBuffer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** After the move, a peer that writes what it must not gets its connection reset, and costs nothing else. */
class BadRingsTest {
    private static final long ONE_WRAP = 1L << 32;

    private static MockPeer afterHello(MockPeer peer) throws Exception {
        peer.upgrade().sendByRing("hello");
        peer.real.runUntil(() -> peer.real.received.length() == 5);
        return peer;
    }

    private static void assertReset(MockPeer peer) throws Exception {
        peer.real.runUntil(() -> peer.real.ended);
        assertThat(peer.real.received).hasToString("hello");
        assertThat(peer.real.readError)
                .isInstanceOfSatisfying(
                        Refusal.class, e -> assertThat(e.reason()).isEqualTo(Reason.PROTOCOL_ERROR));
        assertThatIOException().isThrownBy(() -> peer.real.write("more"));
        assertThatIOException()
                .isThrownBy(() -> peer.tcp.getInputStream().read())
                .withMessageContaining("reset");
        peer.real.runUntilAsleep();
    }

    static Stream<Arguments> words() {
        return Stream.of(true, false)
                .flatMap(client -> Stream.of(
                        arguments(client, PRODUCER, named("a producer past the ring's end", (long) RING)),
                        arguments(client, PRODUCER, named("a producer with a negative offset", 0xFFFF_FFFFL)),
                        arguments(client, PRODUCER, named("a producer past the window", ONE_WRAP + 6)),
                        arguments(client, PRODUCER, named("a producer many wraps on", 0x7FFF * ONE_WRAP)),
                        arguments(client, PRODUCER, named("all ones", -1L)),
                        arguments(client, CONSUMER, named("a consumer past the producer", 1L)),
                        arguments(client, CONSUMER, named("a consumer past the ring's end", (long) RING)),
                        arguments(client, CONSUMER, named("a consumer with stray bits", Long.MIN_VALUE))));
    }

    @ParameterizedTest(name = "from a client: {0}, {2}")
    @MethodSource("words")
    void aBadCursor(boolean client, int field, long value) throws Exception {
        try (MockPeer peer = new MockPeer(client)) {
            afterHello(peer).publish(field, value);
            assertReset(peer);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {-1, Long.MIN_VALUE, Long.MAX_VALUE})
    void aBadBase(long base) throws Exception {
        try (MockPeer peer = new MockPeer(true)) {
            afterHello(peer).publish(BASE, base);
            peer.publish(PRODUCER, 6);
            assertReset(peer);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {-1, -2, Long.MIN_VALUE})
    void aBadHandover(long word) throws Exception {
        try (MockPeer peer = new MockPeer(true)) {
            afterHello(peer).publish(HANDOVER, word);
            peer.sendByTcp("x");
            assertReset(peer);
        }
    }

    @ParameterizedTest
    @CsvSource({
        // The header's first word, the payload's length, the stream offset.
        "00000000, 1, 5",
        "05000000, 1, 5",
        "01000000, 0, 5",
        "01000000, -1, 5",
        "02000000, 262145, 5",
        "01000000, 1, -1",
        "01000000, 1, 9223372036854775807",
        // CLC messages of 0, 16 and 65535 bytes, and a well-formed one, which has no place on shared memory.
        "e2d4c3d9, 0x01000000, 0",
        "e2d4c3d9, 0x01001000, 0",
        "e2d4c3d9, 0x01ffff00, 0",
        "e2d4c3d9, 0x01001100, 0"
    })
    void aBadRecord(String type, int length, long offset) throws Exception {
        try (MockPeer peer = new MockPeer(true)) {
            afterHello(peer).publish(HANDOVER, 1);
            ByteBuffer record = ByteBuffer.allocate(17).putInt(Integer.parseUnsignedInt(type, 16));
            peer.tcp
                    .getOutputStream()
                    .write(record.putInt(length).putLong(offset).array());
            assertReset(peer);
        }
    }

    @Test
    void aRewindUnderUnreadBytes() throws Exception {
        try (MockPeer peer = new MockPeer(true)) {
            peer.upgrade().real.reading = false;
            peer.sendByRing("hello");
            peer.real.runUntilAsleep();
            peer.publish(SegmentLayout.ORIGIN, 2);
            peer.publish(PRODUCER, 6);
            peer.real.runUntilAsleep();
            peer.real.reading = true;
            peer.real.connection.wake();
            assertReset(peer);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {5, 5 - 2L * RING, Long.MIN_VALUE + 5})
    void anyOriginStaysInTheRing(long origin) throws Exception {
        try (MockPeer peer = new MockPeer(true)) {
            afterHello(peer).publish(SegmentLayout.ORIGIN, origin);
            peer.publish(PRODUCER, 9);
            peer.real.runUntil(() -> peer.real.received.length() == 9);
            assertThat(peer.real.received).hasToString("hellohell");
        }
    }

    @Test
    void aGapBeforeTheEndIsNoCleanEnd() throws Exception {
        try (MockPeer peer = new MockPeer(true)) {
            afterHello(peer).publish(BASE, 100);
            peer.publish(PRODUCER, 6);
            peer.tcp.shutdownOutput();
            peer.real.runUntil(() -> peer.real.ended);
            assertThat(peer.real.received).hasToString("hello");
            assertThat(peer.real.readError).hasMessageContaining("may be missing");
        }
    }

    @Test
    void aStaleCursorIsIgnored() throws Exception {
        try (MockPeer peer = new MockPeer(true)) {
            afterHello(peer).publish(PRODUCER, 2);
            peer.real.runUntilAsleep();
            peer.sendByRing("hello again");
            peer.real.runUntil(() -> peer.real.received.length() > 5);
            assertThat(peer.real.received).hasToString("hello again");
        }
    }

    @Test
    void garbageInTheMailboxOnlyCostsALook() {
        Seeds.forAll(10, random -> {
            try (MockPeer peer = new MockPeer(random.nextBoolean())) {
                peer.upgrade();
                byte[] garbage = new byte[Mailbox.FILE_SIZE];
                random.nextBytes(garbage);
                peer.linkFile.buffer().put(0, garbage);
                peer.real.runUntilAsleep();
                peer.real.write("mine");
                peer.sendByRing("hello");
                peer.real.runUntil(() -> peer.real.received.length() == 5);
                assertThat(peer.real.path()).isEqualTo(StreamPath.SHARED_MEMORY);
            }
        });
    }

    @Test
    void garbageInAllHeadersResets() {
        Seeds.forAll(10, random -> {
            try (MockPeer peer = new MockPeer(random.nextBoolean())) {
                byte[] garbage = new byte[4096];
                random.nextBytes(garbage);
                afterHello(peer).segment.buffer().put(0, garbage);
                peer.publish(SegmentLayout.ATTENTION, random.nextLong());
                assertReset(peer);
            }
        });
    }

    /** Moving a cursor costs the peer nothing, so what it makes this end keep must stay within the budget. */
    @Test
    void bytesLeftUnreadInGivenUpRingsStayInTheBudget() throws Exception {
        try (MockPeer peer = new MockPeer(true)) {
            RealEnd real = peer.upgrade().real;
            real.reading = false;
            peer.publish(PRODUCER, (long) Snapshot.LEFT << SegmentLayout.FLAGS_SHIFT | Cursor.of(RING, RING));
            assertThat(real.awaitRefusal()).isEqualTo(Reason.RINGS_RELEASED);
            real.budget.takeMemory(this, 2 * RING).release();
            assertThatExceptionOfType(Refusal.class).isThrownBy(() -> real.budget.takeMemory(this, 2 * RING + 1));
            real.reading = true;
            real.connection.wake();
            real.runUntil(() -> real.received.length() == RING);
            real.budget.takeMemory(this, 3 * RING).release();
        }
    }
}
