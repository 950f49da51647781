package io.nettysmc.engine.linux;

import java.io.IOException;

/** An epoll instance, with an eventfd and a timerfd to end its waits. One thread owns it, but for {@link #signal}. */
public final class Epoll implements AutoCloseable {
    /** The data of the event that follows {@link #signal}. The caller's own data must not be negative. */
    public static final long SIGNAL = -1;

    /** The data of the event that follows {@link #setAlarm}. */
    public static final long ALARM = -2;

    private static final int ADD = 1;
    static final int DELETE = 2;
    private static final int MODIFY = 3;

    /** EPOLLIN and EPOLLET. Each write or expiry is a new edge, so neither descriptor is ever read. */
    private static final int EACH_EDGE = 0x8000_0001;

    private static final int CAPACITY = 4096;
    static final int EVENT_SIZE = Syscalls.epollEventSize();
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    private final int fd;
    private final int eventFd;
    private final int timerFd;
    private final Memory events;

    public Epoll() throws IOException {
        try (Rollback rollback = new Rollback()) {
            fd = rollback.hold(Syscalls.check("epoll_create1", Syscalls.epollCreate()), Linux::close);
            eventFd = rollback.hold(Syscalls.check("eventfd", Syscalls.eventfd()), Linux::close);
            timerFd = rollback.hold(Syscalls.check("timerfd_create", Syscalls.timerfdCreate()), Linux::close);
            add(eventFd, EACH_EDGE, SIGNAL);
            add(timerFd, EACH_EDGE, ALARM);
            events = Memory.allocate(CAPACITY * EVENT_SIZE);
            rollback.commit();
        }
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
        Syscalls.eventfdWrite(eventFd);
    }

    /** Ends a wait after a positive delay, in place of any earlier alarm. */
    public void setAlarm(long nanos) throws IOException {
        Syscalls.check(
                "timerfd_settime", Syscalls.timerfdSet(timerFd, nanos / NANOS_PER_SECOND, nanos % NANOS_PER_SECOND));
    }

    /** Collects events, having waited for one if {@code block}, and returns their number. */
    public int collect(boolean block) throws IOException {
        return Syscalls.check("epoll_wait", Syscalls.epollWait(fd, events.address(), CAPACITY, block ? -1 : 0));
    }

    public int mask(int index) {
        return events.buffer().getInt(index * EVENT_SIZE);
    }

    public long data(int index) {
        return events.buffer().getLong((index + 1) * EVENT_SIZE - Long.BYTES);
    }

    @Override
    public void close() {
        Linux.close(timerFd);
        Linux.close(eventFd);
        Linux.close(fd);
        events.unmap();
    }
}
