package io.nettysmc.engine.loop;

import java.io.IOException;
import java.io.UncheckedIOException;

/** The real selector, for a test that turns the loop itself. */
public final class EpollWait implements FdSelector, AutoCloseable {
    private final EpollSelector selector;
    private final Loop withoutTimers = Loops.strict(this, System::nanoTime);

    public EpollWait() {
        try {
            selector = new EpollSelector();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public Watch watch(int fd, int events, Watcher watcher) throws IOException {
        return selector.watch(fd, events, watcher);
    }

    /** Sleeps until there are events, or for {@code nanos} at most, and returns the number of events handled. */
    public int select(long nanos) {
        long deadline = System.nanoTime() + nanos;
        Tasks tasks = new Tasks() {
            @Override
            public boolean canBlock() {
                return true;
            }

            @Override
            public long delayNanos(long now) {
                return deadline - now;
            }
        };
        int count;
        do {
            count = selector.select(tasks, withoutTimers.work()); // It may end early.
        } while (count == 0 && System.nanoTime() - deadline < 0);
        return count;
    }

    @Override
    public void close() {
        selector.close();
    }
}
