package io.nettysmc.engine.ring;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.Seeds;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class CursorTest {
    private static final int WRAPS = 1 << 16;

    private static int anySize(SplittableRandom random) {
        return 1 << random.nextInt(4, 29);
    }

    /** Mostly near the end of the ring, and near the overflow of the wrap count or of its sign. */
    private static long anyCount(SplittableRandom random, int size) {
        long wraps = random.nextBoolean()
                ? random.nextLong(1L << 30)
                : random.nextInt(1, 9) * (WRAPS / 2L) + random.nextInt(-2, 2);
        return wraps * size
                + (random.nextBoolean() ? random.nextInt(size) : Math.floorMod(random.nextInt(-2, 2), size));
    }

    @Test
    void isTheQuotientAndRemainderOfTheCount() {
        Seeds.forAll(5_000, random -> {
            int size = anySize(random);
            long count = anyCount(random, size);
            long cursor = Cursor.of(count, size);
            assertThat(cursor >>> 32).isEqualTo(count / size % WRAPS);
            assertThat(cursor & 0xFFFF_FFFFL).isEqualTo(count % size);
            assertThat(Cursor.isValid(cursor, size)).isTrue();
        });
    }

    @Test
    void givesBackTheDistanceOfFreshAndStaleCursors() {
        Seeds.forAll(20_000, random -> {
            int size = anySize(random);
            long count = anyCount(random, size);
            long reach = (random.nextBoolean() ? 2L : WRAPS / 2 - 1) * size;
            long distance = random.nextLong(Math.max(-count, -reach), reach + 1);
            assertThat(Cursor.beyond(Cursor.of(count + distance, size), count, size))
                    .isEqualTo(distance);
        });
    }

    @Test
    void refusesOffsetsOutsideTheRingAndStrayBits() {
        Seeds.forAll(5_000, random -> {
            int size = anySize(random);
            long wraps = (long) random.nextInt(WRAPS) << 32;
            assertThat(Cursor.isValid(wraps | size, size)).isFalse();
            assertThat(Cursor.isValid(wraps | random.nextLong(size, 1L << 32), size))
                    .isFalse();
            assertThat(Cursor.isValid(wraps | 1L << random.nextInt(48, 64), size))
                    .isFalse();
        });
    }
}
