package io.nettysmc.engine.linux;

import java.io.IOException;

/**
 * An epoll instance, whose waits another thread can end. One thread owns it, but for {@link #signal}. It takes a single
 * descriptor, since under the agent that comes on top of those of the program's own loop.
 */
public final class Epoll implements AutoCloseable {
    /** The data of the event that follows {@link #signal}. The caller's own data must not be negative. */
    public static final long SIGNAL = -1;

    /** The time for a wait that has no limit. */
    public static final long FOR_EVER = Long.MAX_VALUE;

    static final int ADD = 1;
    static final int DELETE = 2;
    static final int MODIFY = 3;

    /** EPOLLOUT and EPOLLET. A descriptor that is always writable then has one event each time that it is modified. */
    static final int ONE_EDGE = 0x8000_0004;

    private static final int PR_SET_TIMERSLACK = 29;
    private static final int PR_GET_TIMERSLACK = 30;

    private static final int CAPACITY = 4096;
    static final int EVENT_SIZE = Syscalls.epollEventSize();
    private static final long NANOS_PER_MILLI = 1_000_000;

    private final int fd;
    private final SignalFd signalFd;
    private final Memory events;
    private boolean closed;

    public Epoll() throws IOException {
        try (Rollback rollback = new Rollback()) {
            fd = rollback.hold(Syscalls.check("epoll_create1", Syscalls.epollCreate()), Linux::close);
            signalFd = rollback.hold(SignalFd.share(/* forGood= */ false), SignalFd::unshare);
            add(signalFd.fd, 0, SIGNAL);
            events = Memory.allocate(CAPACITY * EVENT_SIZE);
            rollback.commit();
        }
    }

    int fd() {
        return fd;
    }

    public void add(int watched, int mask, long data) throws IOException {
        Syscalls.check("epoll_ctl", Syscalls.epollCtl(fd, ADD, watched, mask, data));
    }

    public void modify(int watched, int mask, long data) throws IOException {
        Syscalls.check("epoll_ctl", Syscalls.epollCtl(fd, MODIFY, watched, mask, data));
    }

    /** Does nothing for a descriptor that has been closed, and so has left by itself. */
    public void delete(int watched) {
        Syscalls.epollCtl(fd, DELETE, watched, 0, 0);
    }

    /** Ends the current or the next wait. Any thread, until {@link #close}. */
    public void signal() {
        Syscalls.epollCtl(fd, MODIFY, signalFd.fd, ONE_EDGE, SIGNAL);
    }

    /** Collects events, having waited up to {@code nanos} for one, and returns their number. It may return early. */
    public int collect(long nanos) throws IOException {
        return collect(fd, events.address(), CAPACITY, nanos);
    }

    static int collect(int fd, long address, int capacity, long nanos) throws IOException {
        // Epoll counts whole milliseconds, so the last fraction of one is a wait of its own.
        if (nanos > 0 && nanos < NANOS_PER_MILLI) {
            awaitPrecisely(fd, (int) nanos);
        }
        int millis = nanos == FOR_EVER ? -1 : (int) Math.min(Math.max(nanos, 0) / NANOS_PER_MILLI, Integer.MAX_VALUE);
        return Syscalls.check("epoll_wait", Syscalls.epollWait(fd, address, capacity, millis));
    }

    /** Linux ends a wait as much later as the thread's timer slack, by default 50 µs. Netty's epoll is not late. */
    private static void awaitPrecisely(int fd, int nanos) throws IOException {
        int slack = Syscalls.prctl(PR_GET_TIMERSLACK, 0);
        Syscalls.prctl(PR_SET_TIMERSLACK, 1);
        int result = Syscalls.awaitReadable(fd, nanos);
        Syscalls.prctl(PR_SET_TIMERSLACK, Math.max(slack, 0));
        Syscalls.check("ppoll", result);
    }

    public int mask(int index) {
        return events.buffer().getInt(index * EVENT_SIZE);
    }

    public long data(int index) {
        return events.buffer().getLong((index + 1) * EVENT_SIZE - Long.BYTES);
    }

    boolean isClosed() {
        return closed;
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            Linux.close(fd);
            SignalFd.unshare(signalFd);
            events.unmap();
        }
    }
}
