package io.nettysmc.integrations;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.ProcessState;
import io.nettysmc.engine.status.Counter;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Future;

/** Sends messages through an echo, and checks what comes back and by which path. */
final class Echoes {
    static final String LOOPBACK = "127.0.0.1";
    static final Duration DEADLINE = Duration.ofSeconds(90);

    private static final Random RANDOM = new Random(1);

    interface Echo {
        byte[] exchange(byte[] message) throws Exception;
    }

    private Echoes() {}

    /** Repeats until shared memory carries more than one direction of an exchange could account for. */
    static void assertLeavesTcp(int size, Echo echo) throws Exception {
        long end = System.nanoTime() + DEADLINE.toNanos();
        while (growth(Counter.SHARED_MEMORY_BYTES_RECEIVED, size, echo) < size * 3L / 2) {
            assertThat(end - System.nanoTime()).as("time left to leave TCP").isPositive();
        }
    }

    /** Shows that an SMC channel serves this client by TCP, with enough traffic that it looks for a peer. */
    static void assertServedByTcp(int size, Echo echo) throws Exception {
        for (int i = 0; i < 4; i++) {
            assertThat(growth(Counter.TCP_BYTES_RECEIVED, size, echo)).isGreaterThanOrEqualTo(size);
        }
    }

    private static long growth(Counter counter, int size, Echo echo) throws Exception {
        byte[] message = new byte[size];
        RANDOM.nextBytes(message);
        long before = ProcessState.CURRENT.totals.get(counter);
        assertThat(Arrays.mismatch(echo.exchange(message), message))
                .as("first wrong byte")
                .isEqualTo(-1);
        return ProcessState.CURRENT.totals.get(counter) - before;
    }

    static <T> T await(Future<T> future) throws Exception {
        return future.get(DEADLINE.toSeconds(), SECONDS);
    }
}
