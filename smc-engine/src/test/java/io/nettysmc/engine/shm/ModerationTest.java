package io.nettysmc.engine.shm;

import static io.nettysmc.engine.shm.Moderation.DENSE_FLUSHES;
import static io.nettysmc.engine.shm.Moderation.LARGE_BYTES;
import static io.nettysmc.engine.shm.Moderation.PAUSE_NANOS;
import static io.nettysmc.engine.shm.Moderation.STREAK;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ModerationTest {
    private static final int RING = 256 * 1024;

    private final Moderation moderation = new Moderation(RING);

    private void receive(int times, int bytes) {
        for (int i = 0; i < times; i++) {
            moderation.onReceived(bytes, 1);
        }
    }

    @Test
    void beginsAfterAStreakOfSmallArrivals() {
        receive(STREAK - 1, 64);
        receive(STREAK, 0);
        assertThat(moderation.isActive()).isFalse();
        receive(2, 64);
        assertThat(moderation.isActive()).isTrue();
    }

    @Test
    void endsWithAnAnswer() {
        receive(STREAK, 64);
        moderation.onSent();
        assertThat(moderation.isActive()).isFalse();
    }

    @Test
    void endsWithALargeArrival() {
        receive(STREAK, 64);
        receive(1, LARGE_BYTES);
        assertThat(moderation.isActive()).isFalse();
    }

    @Test
    void napsOnlyWhileManyFlushesGatherAndTheRingHasRoom() {
        moderation.onReceived(64, DENSE_FLUSHES);
        assertThat(moderation.wantsNap()).as("before the streak").isFalse();
        receive(STREAK, 64);
        assertThat(moderation.wantsNap()).as("with one flush at a time").isFalse();
        moderation.onReceived(RING / 2, 1000);
        assertThat(moderation.wantsNap()).as("with the ring half full").isFalse();
        moderation.onReceived(RING / 4, 1000);
        assertThat(moderation.wantsNap()).isTrue();
        moderation.onSent();
        assertThat(moderation.wantsNap()).as("after an answer").isFalse();
    }

    @ParameterizedTest
    @ValueSource(longs = {0, -1_000_000_000, Long.MAX_VALUE - 1})
    void neverWaitsLongerThanThePauseWhereverTheClockStands(long start) {
        assertThat(moderation.admitsLook(start)).isTrue();
        assertThat(moderation.admitsLook(start + PAUSE_NANOS - 1)).isFalse();
        assertThat(moderation.admitsLook(start + PAUSE_NANOS)).isTrue();
    }
}
