package io.nettysmc.engine.loop;

import io.nettysmc.engine.linux.Epoll;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** Waits in epoll. It belongs to the loop's thread, except {@link #wakeUp}. */
public final class EpollSelector implements FdSelector, Waits, AutoCloseable {
    final Epoll epoll = new Epoll();
    private final IntTable<Registration> registrations = new IntTable<>();

    /** Set by the loop before it sleeps. Another thread that clears it must send a signal. */
    private final AtomicBoolean asleep = new AtomicBoolean();

    private final AtomicLong signalsSent = new AtomicLong();
    private long signalsDue;
    private int lastSerial;
    private long activeNanos;

    public EpollSelector() throws IOException {}

    @Override
    public Watch watch(int fd, int events, Watcher watcher) throws IOException {
        lastSerial = (lastSerial + 1) & Integer.MAX_VALUE;
        Registration registration = new Registration(fd, (long) lastSerial << Integer.SIZE | fd, watcher);
        registrations.reserve(registrations.size() + 1);
        epoll.add(fd, events, registration.id);
        registrations.put(fd, registration);
        return registration;
    }

    @Override
    public int selectNow() {
        try {
            return dispatch(epoll.collect(0));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public int select(Tasks tasks, LoopWork work) {
        int count;
        // The flag is set before the tasks are looked at, and a task is added before the flag is read. So either this
        // thread finds the task, or the other one sends a signal.
        asleep.set(true);
        try {
            count = epoll.collect(tasks.canBlock() ? nanosUntilDue(tasks, work) : 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            signalsDue += asleep.getAndSet(false) ? 0 : 1;
        }
        return dispatch(count);
    }

    static long nanosUntilDue(Tasks tasks, LoopWork work) {
        long now = System.nanoTime();
        long delay = Math.min(tasks.delayNanos(now), work.hasTimers() ? work.nextDeadline() - now : Tasks.NONE);
        return delay == Tasks.NONE ? Epoll.FOR_EVER : delay;
    }

    /** Handles the events that {@link #epoll} has just collected. */
    int dispatch(int count) {
        if (count == 0) {
            return 0;
        }
        long start = System.nanoTime();
        int handled = 0;
        for (int i = 0; i < count; i++) {
            long id = epoll.data(i);
            // An earlier watcher of this batch may have cancelled the watch, and the number may have a new owner.
            Registration registration = id < 0 ? null : registrations.get((int) id);
            if (registration != null && registration.id == id) {
                handled++;
                registration.watcher.onEvents(epoll.mask(i));
            }
        }
        activeNanos += System.nanoTime() - start;
        return handled;
    }

    /** The time spent in watchers since the last call. */
    public long takeActiveNanos() {
        long nanos = activeNanos;
        activeNanos = 0;
        return nanos;
    }

    /** Ends a sleep, if there is one. Any thread. */
    public void wakeUp() {
        if (asleep.get() && asleep.compareAndSet(true, false)) {
            epoll.signal();
            signalsSent.incrementAndGet();
        }
    }

    @Override
    public void close() {
        // A signal that is still on its way would be written to whatever gets the descriptor's number next.
        while (signalsSent.get() < signalsDue) {
            Thread.onSpinWait();
        }
        epoll.close();
    }

    private final class Registration implements Watch {
        final int fd;
        final long id;
        final Watcher watcher;

        Registration(int fd, long id, Watcher watcher) {
            this.fd = fd;
            this.id = id;
            this.watcher = watcher;
        }

        @Override
        public void change(int events) throws IOException {
            if (registrations.get(fd) == this) {
                epoll.modify(fd, events, id);
            }
        }

        @Override
        public void cancel() {
            if (registrations.get(fd) == this) {
                registrations.remove(fd);
                epoll.delete(fd);
            }
        }
    }
}
