package io.nettysmc.agent.emulation;

import io.nettysmc.engine.shared.SharedSocket;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The epoll instances that watch one descriptor, and for what, so that they can be told by the engine instead of the
 * kernel. Under the socket's monitor.
 */
final class Interests {
    private static final int EPOLLIN = 1;

    private static final class Entry {
        final AppEpoll epoll;
        int mask;

        Entry(AppEpoll epoll) {
            this.epoll = epoll;
        }
    }

    private final List<Entry> entries = new ArrayList<>(1);

    /** The first that wanted to read, or else the latest. A server's own selector is so told from a worker's. */
    private volatile @Nullable AppEpoll usual;

    private boolean usualReads;

    /** Any thread. */
    @Nullable
    AppEpoll usual() {
        return usual;
    }

    /** The one in which the socket is most likely to be waited for. */
    @Nullable
    AppEpoll likeliest() {
        return entries.isEmpty() ? usual : entries.get(0).epoll;
    }

    void onRegistered(AppEpoll epoll, int mask) {
        AppEpoll before = usual;
        if (before == null || !usualReads || before.isClosed()) {
            usual = epoll;
            usualReads = (mask & EPOLLIN) != 0;
        }
    }

    void set(AppEpoll epoll, int mask) {
        onRegistered(epoll, mask);
        for (int i = 0; i < entries.size(); i++) {
            if (entries.get(i).epoll == epoll) {
                entries.get(i).mask = mask;
                return;
            }
        }
        Entry added = new Entry(epoll);
        added.mask = mask;
        entries.add(added);
    }

    /** It goes by the number, since the JDK closes an instance before it takes the sockets out. */
    @Nullable
    AppEpoll remove(int epollFd) {
        for (int i = entries.size() - 1; i >= 0; i--) {
            if (entries.get(i).epoll.fd == epollFd) {
                return entries.remove(i).epoll;
            }
        }
        return null;
    }

    /** If this throws, the kernel still reports what the engine does not. */
    void moveToEngine(int fd, SharedSocket socket) throws IOException {
        for (Entry entry : entries) {
            entry.epoll.setInterest(socket, entry.mask);
        }
        removeFromKernel(fd);
    }

    void removeFromKernel(int fd) throws IOException {
        for (Entry entry : entries) {
            entry.epoll.removeFromKernel(fd);
        }
    }

    void addToKernel(int fd) throws IOException {
        for (Entry entry : entries) {
            entry.epoll.addToKernel(fd, entry.mask);
        }
    }
}
