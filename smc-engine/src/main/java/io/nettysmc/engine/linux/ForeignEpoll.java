package io.nettysmc.engine.linux;

import java.io.IOException;

/** An epoll instance of another library's, whose events carry a descriptor as their data. */
public record ForeignEpoll(int fd) {
    public static final int READABLE = 0x001;
    public static final int WRITABLE = 0x004;
    public static final int PEER_SHUT_DOWN = 0x2000;
    public static final int EDGE_TRIGGERED = 0x8000_0000;

    /** Puts the events that are ready at {@code address}, without waiting, and returns their number. */
    public int collect(long address, int capacity) throws IOException {
        return Syscalls.check("epoll_wait", Syscalls.epollWait(fd, address, capacity, 0));
    }

    /** Does nothing for a descriptor that is not in it. */
    public void delete(int watched) {
        Syscalls.epollCtl(fd, Epoll.DELETE, watched, 0, 0);
    }

    /** Writes an event into the array at {@code address}, as the kernel would. */
    public static void putEvent(long address, int index, int mask, int watched) {
        AddressSpace.putInt(address + (long) index * Epoll.EVENT_SIZE, mask);
        AddressSpace.putInt(address + (index + 1L) * Epoll.EVENT_SIZE - Long.BYTES, watched);
    }
}
