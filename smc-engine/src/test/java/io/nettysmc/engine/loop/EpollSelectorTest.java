package io.nettysmc.engine.loop;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.linux.Epoll;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.testsupport.OpenFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class EpollSelectorTest {
    @AutoClose
    private final EpollSelector selector = new EpollSelector();

    private final Loop loop = Loops.strict(selector, System::nanoTime);
    private final AtomicInteger waiting = new AtomicInteger();
    private final Tasks tasks = new Tasks() {
        @Override
        public boolean canBlock() {
            return waiting.get() == 0;
        }

        @Override
        public long delayNanos(long now) {
            return NONE;
        }
    };

    EpollSelectorTest() throws IOException {}

    /** Nothing else ends a sleep, so one lost wake-up hangs the test. */
    @Test
    void aTaskFromAnotherThreadEndsEverySleep() throws Exception {
        int count = 50_000;
        CompletableFuture<Void> runner = CompletableFuture.runAsync(() -> {
            for (int done = 0; done < count; done += waiting.getAndSet(0)) {
                selector.select(tasks, loop.work());
            }
        });
        for (int i = 0; i < count; i++) {
            waiting.incrementAndGet();
            selector.wakeUp();
            while (waiting.get() > 0 && !Thread.currentThread().isInterrupted()) {
                Thread.yield();
            }
        }
        runner.get();
        assertThat(waiting).hasValue(0);
    }

    @Test
    void aFurtherLoopTakesOneDescriptorAndHearsOnlyItsOwnSignals() throws IOException {
        long before = OpenFiles.countMatching("anon_inode:.*");
        try (Epoll first = new Epoll();
                Epoll second = new Epoll()) {
            assertThat(OpenFiles.countMatching("anon_inode:.*")).isEqualTo(before + 2);
            for (int i = 0; i < 2; i++) {
                first.signal();
                assertThat(second.collect(0)).isZero();
                assertThat(first.collect(Epoll.FOR_EVER)).isOne();
                assertThat(first.collect(0)).isZero();
            }
        }
    }

    /** Without a wait of its own, the last fraction of a millisecond would be spent in thousands of turns. */
    @Test
    void aTimerDueInLessThanAMillisecondIsSleptFor() {
        loop.schedule(new LoopTimer(Loops.NOBODY, () -> {}), TimeUnit.MICROSECONDS.toNanos(900));
        int turns = 0;
        for (; loop.work().hasTimers(); turns++) {
            selector.select(tasks, loop.work());
            loop.work().runTimers(System.nanoTime());
        }
        assertThat(turns).isLessThan(5);
    }

    @Test
    void anEarlierTimerEndsTheSleepThatALaterOneAllowed() throws Exception {
        List<String> fired = new ArrayList<>();
        loop.schedule(new LoopTimer(Loops.NOBODY, () -> fired.add("late")), TimeUnit.HOURS.toNanos(1));
        CompletableFuture.runAsync(() -> {
                    for (int i = 0; i < 3; i++) {
                        selectWithoutSleeping();
                        loop.schedule(
                                new LoopTimer(Loops.NOBODY, () -> fired.add("early")),
                                TimeUnit.MILLISECONDS.toNanos(2));
                        while (fired.size() == i) {
                            selector.select(tasks, loop.work());
                            loop.work().runTimers(System.nanoTime());
                        }
                    }
                })
                .get();
        assertThat(fired).containsExactly("early", "early", "early");
    }

    /** A socket that is not connected is ready at once, so this does not sleep. */
    private void selectWithoutSleeping() {
        try {
            InetSocket socket = InetSocket.openTcp(false);
            FdSelector.Watch watch = selector.watch(socket.fd(), FdSelector.WRITABLE, events -> {});
            assertThat(selector.select(tasks, loop.work())).isOne();
            watch.cancel();
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Test
    void aWatchThatWasCancelledInTheSameBatchHearsNothingNorDoesItsSuccessor() throws IOException {
        List<InetSocket> sockets = List.of(InetSocket.openTcp(false), InetSocket.openTcp(false));
        List<FdSelector.Watch> watches = new ArrayList<>();
        List<String> heard = new ArrayList<>();
        for (InetSocket socket : sockets) {
            watches.add(selector.watch(socket.fd(), FdSelector.WRITABLE, events -> {
                heard.add("first");
                watches.forEach(FdSelector.Watch::cancel);
                try {
                    for (InetSocket each : sockets) {
                        selector.watch(each.fd(), FdSelector.WRITABLE, later -> heard.add("successor"));
                    }
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }));
        }

        selector.selectNow();

        assertThat(heard).containsExactly("first");
        sockets.forEach(InetSocket::close);
    }
}
