package io.nettysmc.engine.ring;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.Seeds;
import io.nettysmc.engine.ring.Cork.Verdict;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CorkTest {
    @ParameterizedTest
    @CsvSource({
        // pending, sndbuf, in flight, autocork size, TCP_CORK
        "1,     16384,   false, 65536, false, SEND",
        "8191,  16384,   true,  65536, false, AUTOCORK",
        "8192,  16384,   true,  65536, false, SEND",
        "65535, 1048576, true,  65536, false, AUTOCORK",
        "65536, 1048576, true,  65536, false, SEND",
        "1,     16384,   true,  0,     false, SEND",
        "8191,  16384,   false, 0,     true,  CORK",
        "8192,  16384,   false, 0,     true,  SEND",
        "65535, 1048576, true,  65536, true,  CORK",
        "65536, 1048576, false, 65536, true,  SEND"
    })
    void holdsUpToItsLimit(long pending, int sndbuf, boolean inFlight, int autocork, boolean corked, Verdict verdict) {
        assertThat(Cork.judge(pending, sndbuf, inFlight, autocork, corked)).isEqualTo(verdict);
    }

    /** A writer that flushes, and a fabric that completes, at random. No timer runs. */
    @Test
    void autocorkGathersButNeverStrandsBytes() {
        Seeds.forAll(500, random -> {
            int sndbuf = 1 << random.nextInt(14, 22);
            int autocork = random.nextInt(4) == 0 ? 0 : random.nextInt(1 << 18);
            long held = 0;
            int inFlight = 0;
            for (int step = 0; step < 100; step++) {
                if (inFlight > 0 && random.nextInt(3) == 0) {
                    inFlight--;
                } else {
                    held += random.nextInt(1, 1 << random.nextInt(1, 17));
                }
                boolean worthAWrite = held >= autocork || 2 * held >= sndbuf;
                Verdict verdict = Cork.judge(held, sndbuf, inFlight > 0, autocork, false);
                assertThat(verdict).isEqualTo(inFlight == 0 || worthAWrite ? Verdict.SEND : Verdict.AUTOCORK);
                if (verdict == Verdict.SEND && held > 0) {
                    held = 0;
                    inFlight++;
                }
            }
        });
    }
}
