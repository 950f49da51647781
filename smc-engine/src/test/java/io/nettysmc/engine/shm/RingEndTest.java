package io.nettysmc.engine.shm;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Bytes are published just as their reader leaves. Whoever first states the ring's end decides if they count. */
class RingEndTest {
    @ParameterizedTest(name = "the reader is first: {0}")
    @CsvSource({"false, 0", "true, 5"})
    void aWriteTakesAnotherPathOnlyIfTheReaderWasFirst(boolean readerFirst, int byTcp) throws Exception {
        try (MockPeer peer = new MockPeer(true)) {
            peer.upgrade().publish(SegmentLayout.ATTENTION, SegmentLayout.GONE);
            int end = SegmentLayout.block(false) + SegmentLayout.RING_END;
            peer.segment.putLongRelease(end, readerFirst ? 1 : 0);

            peer.real.write("hello");

            assertThat(peer.real.connection.traffic().tcpBytesWritten()).isEqualTo(byTcp);
            assertThat(peer.segment.getLongAcquire(end) - 1).isEqualTo(5 - byTcp);
        }
    }

    @ParameterizedTest(name = "the word is {0}")
    @CsvSource({"0, hello world", "6, hello"})
    void aReaderThatLeavesGetsTheBytesUpToTheEnd(long word, String expected) throws Exception {
        try (MockPeer peer = new MockPeer(true)) {
            peer.upgrade().sendByRing("hello world");
            int end = SegmentLayout.block(true) + SegmentLayout.RING_END;
            peer.segment.putLongRelease(end, word);

            peer.real.connection.ringPath().leaveRings(new Refusal(Reason.RINGS_RELEASED, "The test says so."));
            peer.real.runUntilAsleep();

            assertThat(peer.real.received).hasToString(expected);
            assertThat(peer.segment.getLongAcquire(end) - 1).isEqualTo(expected.length());
        }
    }
}
