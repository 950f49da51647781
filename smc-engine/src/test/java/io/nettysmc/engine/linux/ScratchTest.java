package io.nettysmc.engine.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class ScratchTest {
    private static final int THREADS = 128;

    @Test
    void threadsThatEachHoldTwoAtOnceMapNothingAfterTheFirstTime() throws Exception {
        Set<Scratch> seen = ConcurrentHashMap.newKeySet();
        CyclicBarrier together = new CyclicBarrier(THREADS);
        Callable<Void> user = () -> {
            for (int round = 0; round < 5; round++) {
                try (Scratch outer = Scratch.take();
                        Scratch inner = Scratch.take()) {
                    seen.addAll(List.of(outer, inner));
                    together.await();
                }
                together.await();
            }
            return null;
        };
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        try {
            for (Future<Void> done : threads.invokeAll(Collections.nCopies(THREADS, user))) {
                done.get();
            }
        } finally {
            threads.shutdown();
        }
        assertThat(seen).hasSize(2 * THREADS);
    }

    @Test
    void whatEndedThreadsHaveUsedServesLaterOnes() throws Exception {
        Set<Scratch> seen = ConcurrentHashMap.newKeySet();
        for (int i = 0; i < 2 * Scratch.GROUPS; i++) {
            Thread thread = new Thread(() -> {
                try (Scratch scratch = Scratch.take()) {
                    seen.add(scratch);
                }
            });
            thread.start();
            thread.join();
        }
        assertThat(seen).hasSizeBetween(1, Scratch.GROUPS);
    }
}
