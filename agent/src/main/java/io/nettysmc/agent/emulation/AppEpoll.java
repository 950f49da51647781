package io.nettysmc.agent.emulation;

import io.nettysmc.engine.shared.SharedSelector;
import io.nettysmc.engine.shared.SharedSocket;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * One of the application's epoll instances. It stays wholly the kernel's until one of its sockets is adopted. Any
 * thread. Its monitor keeps a call from using the number after the close.
 */
public final class AppEpoll {
    /** How far up the stack a handler that an SMC loop runs has that loop's frame. */
    private static final int FRAMES_TO_CALLER = 24;

    private static final DescriptorTable<AppEpoll> ALL = new DescriptorTable<>();

    final int fd;

    /** Whether it is waited in. An SMC loop instead watches the sockets itself, and sees only the kernel's events. */
    final boolean waitedIn = StackWalker.getInstance()
            .walk(frames -> frames.limit(FRAMES_TO_CALLER)
                    .noneMatch(frame -> frame.getClassName().endsWith("smc.channel.OtherChannels")));

    private volatile @Nullable SharedSelector selector;
    private volatile boolean closed;

    // The array of the latest wait, which belongs to the thread that waits.
    private long events;
    private int capacity;

    private AppEpoll(int fd) {
        this.fd = fd;
    }

    static AppEpoll findOrAdd(int fd) {
        AppEpoll epoll = ALL.get(fd);
        return epoll != null ? epoll : ALL.add(fd, new AppEpoll(fd));
    }

    /** Precedes each wait, and returns whether that must be {@link #await}. It never throws. */
    public static boolean beforeWait(int fd, long events, int capacity) {
        AppEpoll epoll = ALL.get(fd);
        if (epoll == null) {
            return false;
        }
        epoll.events = events;
        epoll.capacity = capacity;
        SharedSelector shared = epoll.selector;
        try {
            return shared != null && shared.hasSockets();
        } catch (Throwable t) {
            return true;
        }
    }

    /**
     * See {@link SharedSelector#await}. It returns 0 after a fault, or if another thread has closed the instance.
     *
     * @param timeoutNanos negative for none
     */
    public static int await(int fd, long timeoutNanos, SharedSelector.@Nullable Park park) {
        AppEpoll epoll = ALL.get(fd);
        SharedSelector shared = epoll == null ? null : epoll.selector;
        try {
            return epoll == null || shared == null
                    ? 0
                    : shared.await(
                            epoll.events,
                            epoll.capacity,
                            timeoutNanos < 0 ? SharedSelector.FOR_EVER : timeoutNanos,
                            park);
        } catch (Throwable t) {
            Fault.TURN_REPEATED.tell(t);
            return 0;
        }
    }

    /** Whether a thread that has just looked at the instance must sleep by {@link #await}. It never throws. */
    public static boolean beforePark(int fd) {
        AppEpoll epoll = ALL.get(fd);
        return epoll != null && epoll.capacity > 0 && beforeWait(fd, epoll.events, epoll.capacity);
    }

    /** Whether a wait of the kernel's has ended only because a socket was adopted meanwhile. It never throws. */
    public static boolean wasEndedByAdoption(int fd, long events, int count) {
        AppEpoll epoll = ALL.get(fd);
        try {
            return epoll != null && epoll.selector != null && SharedSelector.isOnlySignal(events, count);
        } catch (Throwable t) {
            return false;
        }
    }

    /** The application has just made an event of the kernel's in the instance {@code fd}. It never throws. */
    public static void onWakeUp(int fd) {
        AppEpoll epoll = ALL.get(fd);
        SharedSelector shared = epoll == null ? null : epoll.selector;
        try {
            if (shared != null) {
                shared.onWakeUp();
            }
        } catch (Throwable ignored) {
            // The wait finds the event by itself, a little later.
        }
    }

    /** Precedes the close of any descriptor. It never throws. */
    public static void beforeClose(int fd) {
        AppEpoll epoll = ALL.get(fd);
        if (epoll != null) {
            ALL.remove(fd, epoll);
            try {
                epoll.close();
            } catch (Throwable t) {
                Fault.TURN_REPEATED.tell(t);
            }
        }
    }

    private synchronized void close() {
        closed = true;
        if (selector != null) {
            selector.close();
        }
    }

    boolean isClosed() {
        return closed;
    }

    /** Null once it is closed. */
    synchronized @Nullable SharedSelector selector() throws IOException {
        if (!closed && selector == null) {
            selector = new SharedSelector(fd);
        }
        return closed ? null : selector;
    }

    /** Has the engine report the events of {@code mask}, or none for 0. */
    void setInterest(SharedSocket socket, int mask) throws IOException {
        SharedSelector shared = selector == null || (closed && mask != 0) ? selector() : selector;
        if (shared != null) {
            socket.setInterest(shared, mask);
        }
    }

    synchronized void addToKernel(int watched, int mask) throws IOException {
        SharedSelector shared = selector();
        if (shared != null) {
            shared.removeFromKernel(watched); // A fault may have left it there.
            shared.addToKernel(watched, mask);
        }
    }

    synchronized void removeFromKernel(int watched) throws IOException {
        SharedSelector shared = selector();
        if (shared != null) {
            shared.removeFromKernel(watched);
        }
    }
}
