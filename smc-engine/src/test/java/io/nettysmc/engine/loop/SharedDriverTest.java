package io.nettysmc.engine.loop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** No wait here has a time-out, so one lost wake-up hangs its test. */
@Timeout(60)
class SharedDriverTest {
    private final EpollSelector selector = new EpollSelector();
    private final Loop loop = Loops.strict(selector, System::nanoTime);
    private final LoopLock lock = new LoopLock();
    private final TaskQueue tasks = new TaskQueue();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicInteger numBackgrounds = new AtomicInteger();
    private final SharedDriver driver = new SharedDriver(loop, selector, 0, lock, tasks, work -> {
        numBackgrounds.incrementAndGet();
        threads.execute(work);
    });

    SharedDriverTest() throws IOException {}

    @AfterEach
    void stop() {
        while (!locked(driver::stop)) {
            Thread.onSpinWait();
        }
        threads.shutdown();
        selector.close();
    }

    private boolean locked(BooleanSupplier work) {
        lock.lock();
        try {
            return work.getAsBoolean();
        } finally {
            lock.unlock();
        }
    }

    /** Waits until the loop has run a task, which only a leader does. */
    private void awaitTask(boolean interruptible) {
        AtomicBoolean ran = new AtomicBoolean();
        ThreadWaiter waiter = new ThreadWaiter(ran::get, Waiter.FOR_EVER, interruptible);
        tasks.execute(() -> {
            ran.set(true);
            driver.wake(waiter);
        });
        locked(() -> await(waiter));
        assertThat(ran).isTrue();
    }

    private boolean await(ThreadWaiter waiter) {
        try {
            return driver.await(waiter, /* onRing= */ false);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            waiter.finish();
        }
    }

    @Test
    void aLoneThreadNeedsNoOther() {
        for (int i = 0; i < 100; i++) {
            awaitTask(false);
        }
        assertThat(numBackgrounds).hasValue(0);
    }

    /** An interruptible waiter stands for a virtual thread, since neither can sleep on the loop. */
    @Test
    void followersAlwaysHaveALeader() {
        List<CompletableFuture<Void>> runs = new ArrayList<>();
        for (int thread = 0; thread < 6; thread++) {
            boolean interruptible = thread % 2 == 0;
            Runnable run = () -> {
                for (int i = 0; i < 2_000; i++) {
                    awaitTask(interruptible);
                }
            };
            runs.add(CompletableFuture.runAsync(run, threads));
        }
        runs.forEach(CompletableFuture::join);
    }

    @Test
    void aTimerThatAnotherThreadSetsEndsTheLeadersSleep() throws Exception {
        Semaphore fired = new Semaphore(0);
        locked(() -> {
            driver.callBackground();
            return true;
        });
        while (tasks.sleeper == null) {
            Thread.onSpinWait();
        }

        locked(() -> {
            loop.schedule(new LoopTimer(FaultScope.ofRepeatedWork(), fired::release), 1_000);
            driver.afterCall(/* rearm= */ false);
            return true;
        });

        fired.acquire();
    }

    /** A selector hears of the program's wake-up afterwards, when it may have dealt with it and be asleep again. */
    @Test
    void aLateHintDoesNotTakeTheSignalOfASleeper() {
        Waiter waiter = new ThreadWaiter(() -> false, Waiter.FOR_EVER, false);
        assertThat(waiter.tryFallAsleep()).isTrue();

        waiter.keepAwake();

        assertThat(waiter.markWoken()).isTrue();
    }

    @Test
    void anInterruptNeitherEndsAPlatformThreadsWaitNorIsLost() {
        locked(() -> {
            driver.callBackground();
            return true;
        });
        while (tasks.sleeper == null) {
            Thread.onSpinWait();
        }
        Thread.currentThread().interrupt();

        awaitTask(false);

        assertThat(Thread.interrupted()).isTrue();
    }
}
