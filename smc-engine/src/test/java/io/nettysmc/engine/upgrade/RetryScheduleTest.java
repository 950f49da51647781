package io.nettysmc.engine.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.Seeds;
import io.nettysmc.engine.status.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RetryScheduleTest {
    /** A multiple of every period. */
    private static final long NOW = 1L << 40;

    private final RetrySchedule schedule = new RetrySchedule();

    private static long nextDue(RetrySchedule schedule, long now) {
        long due = now;
        while (!schedule.isDue(due)) {
            due++;
        }
        return due;
    }

    @ParameterizedTest
    @CsvSource({
        "NO_ANSWER, 4096, 262144",
        "PROTOCOL_ERROR, 4096, 262144",
        "MEMORY_BUDGET, 256, 8192",
        "TOO_MANY_UPGRADES, 256, 1024",
        "LINK_FAILED, 256, 16384",
        "HANDSHAKE_TIMEOUT, 256, 16384",
        "RINGS_RELEASED, 0, 0"
    })
    void doublesUpToALimit(Reason reason, long first, long limit) {
        long expected = first;
        for (int failures = 0; failures < 70; failures++) {
            schedule.onFailure(reason, false, NOW);
            assertThat(nextDue(schedule, NOW) - NOW).isEqualTo(expected);
            expected = Math.min(2 * expected, limit);
        }
    }

    @Test
    void aSilentPeerIsAskedAgainSoonWhereOthersHaveAnswered() {
        schedule.onFailure(Reason.NO_ANSWER, true, NOW);
        assertThat(nextDue(schedule, NOW)).isEqualTo(NOW + 256);
    }

    @Test
    void startsAfreshAfterASuccess() {
        assertThat(schedule.isDue(NOW)).isTrue();
        schedule.onFailure(Reason.NO_ANSWER, false, NOW);
        schedule.onFailure(Reason.NO_ANSWER, false, NOW);
        schedule.onSuccess();
        assertThat(schedule.isDue(NOW)).isTrue();
        schedule.onFailure(Reason.NO_ANSWER, false, NOW);
        assertThat(nextDue(schedule, NOW)).isEqualTo(NOW + 4096);
    }

    @Test
    void doesNotWaitOutAClockThatWasSetBack() {
        schedule.onFailure(Reason.NO_ANSWER, false, NOW);
        assertThat(schedule.isDue(NOW - TimeUnit.HOURS.toMillis(1))).isTrue();
    }

    @Test
    void aShortageOfRoomAndOtherFailuresDoNotLengthenEachOthersWaits() {
        for (Reason reason : List.of(Reason.NO_ANSWER, Reason.MEMORY_BUDGET, Reason.NO_ANSWER)) {
            schedule.onFailure(reason, true, NOW);
            assertThat(nextDue(schedule, NOW)).isEqualTo(NOW + 256);
            schedule.onFailure(reason, true, NOW);
        }
    }

    @Test
    void anAttemptIsPutOffOnceAndForHalfAMinuteAtMost() {
        assertThat(schedule.tryPutOff(0, NOW)).isFalse();

        assertThat(schedule.tryPutOff(1500, NOW)).isTrue();
        assertThat(nextDue(schedule, NOW)).isEqualTo(NOW + 2048);
        assertThat(schedule.tryPutOff(1500, NOW + 2048)).isFalse();

        assertThat(schedule.tryPutOff(1_000_000, NOW)).isTrue();
        assertThat(nextDue(schedule, NOW)).isEqualTo(NOW + 32_768);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void connectionsThatFailTogetherComeBackApart(int portStep) {
        int[] perQuarterSecond = new int[16];
        for (int i = 0; i < 1600; i++) {
            RetrySchedule retries = new RetrySchedule();
            retries.setClientPort(32_768 + i * portStep);
            retries.onFailure(Reason.NO_ANSWER, false, NOW);
            perQuarterSecond[(int) (nextDue(retries, NOW) - NOW - 1) / 256]++;
        }
        assertThat(IntStream.of(perQuarterSecond)).allMatch(count -> count > 50 && count < 150);
    }

    @Test
    void twoEndsThatAreOutOfStepMeet() {
        Seeds.forAll(50, random -> {
            List<List<Long>> moments = new ArrayList<>();
            int port = random.nextInt(65_536);
            for (int end = 0; end < 2; end++) {
                RetrySchedule retries = new RetrySchedule();
                retries.setClientPort(port);
                List<Long> attempts = new ArrayList<>();
                long now = NOW + random.nextInt(5_000);
                while (now < NOW + 40_000) {
                    retries.onFailure(random.nextBoolean() ? Reason.LINK_FAILED : Reason.MEMORY_BUDGET, false, now);
                    attempts.add(nextDue(retries, now));
                    now = nextDue(retries, now) + random.nextInt(200);
                }
                moments.add(attempts);
            }
            assertThat(moments.get(0)).containsAnyElementsOf(moments.get(1));
        });
    }
}
