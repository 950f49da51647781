package io.nettysmc.engine.linux;

import java.io.IOException;

/**
 * An epoll instance of another library's, whose events carry a descriptor as their data. The engine's own events there
 * carry a negative number, which such a library ignores.
 */
public final class ForeignEpoll {
    /** The data of the event that follows {@link #signal}. */
    public static final int SIGNAL = -1;

    /** The data of the event which says that an instance given to {@link #nest} has some. */
    public static final int NESTED = -2;

    private final int fd;
    private final SignalFd signalFd;

    /** Guarded by this. */
    private boolean closed;

    public ForeignEpoll(int fd) throws IOException {
        this.fd = fd;
        try (Rollback rollback = new Rollback()) {
            // A signal may come even after the close, and must not find another file under the number.
            signalFd = rollback.hold(SignalFd.share(/* forGood= */ true), SignalFd::unshare);
            // An earlier object for the same instance may have added it.
            int result = Syscalls.epollCtl(fd, Epoll.ADD, signalFd.fd, 0, SIGNAL);
            Syscalls.check("epoll_ctl", result == -ErrnoException.EEXIST ? 0 : result);
            rollback.commit();
        }
    }

    /** As {@link Epoll#collect}, into the array at {@code address}. */
    public int collect(long address, int capacity, long nanos) throws IOException {
        return Epoll.collect(fd, address, capacity, nanos);
    }

    /** Ends the current or the next wait. Any thread. */
    public void signal() {
        Syscalls.epollCtl(fd, Epoll.MODIFY, signalFd.fd, Epoll.ONE_EDGE, SIGNAL);
    }

    /** Watches a descriptor, as if the library had asked. */
    public void add(int watched, int mask) throws IOException {
        Syscalls.check("epoll_ctl", Syscalls.epollCtl(fd, Epoll.ADD, watched, mask, watched));
    }

    /** Does nothing for a descriptor that is not in it. */
    public void delete(int watched) {
        Syscalls.epollCtl(fd, Epoll.DELETE, watched, 0, 0);
    }

    /** Has its waits end also when {@code inner} has events. */
    public void nest(Epoll inner) throws IOException {
        Syscalls.check("epoll_ctl", Syscalls.epollCtl(fd, Epoll.ADD, inner.fd(), Syscalls.POLLIN, NESTED));
    }

    /** Undoes {@link #nest}. Closing either instance has done so, and its number may be another's by now. */
    public synchronized void unnest(Epoll inner) {
        if (!closed && !inner.isClosed()) {
            delete(inner.fd());
        }
    }

    /** Its library is about to close it. */
    public synchronized void beforeClose() {
        if (!closed) {
            closed = true;
            SignalFd.unshare(signalFd);
        }
    }

    /** The data of an event in the array at {@code address}. */
    public static int dataOf(long address, int index) {
        return (int) AddressSpace.getLong(address + (index + 1L) * Epoll.EVENT_SIZE - Long.BYTES);
    }

    /** The mask of an event in the array at {@code address}. */
    public static int maskOf(long address, int index) {
        return (int) AddressSpace.getLong(address + (long) index * Epoll.EVENT_SIZE);
    }

    /** Writes an event into the array at {@code address}, as the kernel would. */
    public static void putEvent(long address, int index, int mask, int watched) {
        AddressSpace.putInt(address + (long) index * Epoll.EVENT_SIZE, mask);
        AddressSpace.putInt(address + (index + 1L) * Epoll.EVENT_SIZE - Long.BYTES, watched);
    }
}
