package io.nettysmc.engine.shared;

import io.nettysmc.engine.linux.ForeignEpoll;
import io.nettysmc.engine.loop.Waiter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One of the application's epoll instances, whose waits report {@link SharedSocket}s beside the kernel's descriptors.
 * One thread at a time waits in it. That thread leads the selector's own loop, or else one that its sockets are on, and
 * follows any others.
 */
public final class SharedSelector {
    /** The time-out of a wait that has none. */
    public static final long FOR_EVER = Waiter.FOR_EVER;

    /** How a virtual thread sleeps, so that it keeps no carrier. */
    @FunctionalInterface
    public interface Park {
        /** Returns when the epoll instance has events, the time is up, or the thread is interrupted. */
        void untilReadable(long nanos) throws IOException;
    }

    final ForeignEpoll kernel;
    final SelectorWaiter waiter;
    volatile @Nullable SharedLoop own;

    /** One for each loop, the own one's first. An element comes or goes under its loop's lock, and then this. */
    private volatile ReadyList[] lists = {};

    private volatile boolean closed;

    public SharedSelector(int fd) throws IOException {
        this.kernel = new ForeignEpoll(fd);
        this.waiter = new SelectorWaiter(kernel);
    }

    /**
     * Whether the only event at {@code address} is the one by which the engine has ended a wait that was not its own.
     */
    public static boolean isOnlySignal(long address, int count) {
        return count == 1 && ForeignEpoll.dataOf(address, 0) < 0;
    }

    void setOwn(SharedLoop loop) {
        own = loop;
        loop.wanted = !closed;
    }

    /** Under the loop's lock. */
    synchronized ReadyList listFor(SharedLoop loop) {
        for (ReadyList list : lists) {
            if (list.loop == loop) {
                return list;
            }
        }
        ReadyList added = new ReadyList(this, loop);
        List<ReadyList> more = new ArrayList<>(Arrays.asList(lists));
        more.add(loop == own ? 0 : more.size(), added);
        lists = more.toArray(new ReadyList[0]);
        if (more.size() == 1) {
            kernel.signal(); // The thread may be asleep in a wait that is not this class's.
        }
        waiter.onNewsElsewhere();
        return added;
    }

    /** Whether a wait must be {@link #await}. Any thread. */
    public boolean hasSockets() {
        return lists.length > 0;
    }

    /** Has the kernel report a descriptor, as if the application had asked. Any thread. */
    public void addToKernel(int fd, int mask) throws IOException {
        kernel.add(fd, mask);
    }

    public void removeFromKernel(int fd) {
        kernel.delete(fd);
    }

    /** The application has just made one of the kernel's events, as it does to wake the selector. Any thread. */
    public void onWakeUp() {
        waiter.onKernelEvent();
    }

    /**
     * As epoll_wait. It returns 0 only when the time is up, since Netty rebuilds a selector that does so early, or if a
     * thread that sleeps by {@code park} is interrupted, or the selector is closed.
     */
    public int await(long address, int capacity, long timeoutNanos, @Nullable Park park) throws IOException {
        waiter.begin(address, capacity, timeoutNanos, park);
        try {
            do {
                waiter.forgetNews();
                ReadyList[] current = lists;
                if (current.length == 0) {
                    waiter.sleepAlone();
                } else {
                    awaitAll(current);
                }
            } while (waiter.count() == 0 && !waiter.isTimeUp() && !waiter.isInterrupted() && !closed);
            // A busy loop looks at descriptors only now and then, but 0 must mean that none is ready.
            waiter.collectKernelEvents(/* anyway= */ true);
        } catch (Throwable t) {
            if (waiter.count() == 0) {
                throw t; // Otherwise the events would be lost, and the next wait meets the cause again.
            }
        } finally {
            waiter.end();
        }
        return waiter.count();
    }

    private void awaitAll(ReadyList[] current) throws IOException {
        try {
            for (int i = 1; i < current.length; i++) {
                follow(current[i]);
            }
            awaitMain(current[0]);
        } finally {
            for (int i = 1; i < current.length; i++) {
                stopFollowing(current[i]);
            }
        }
    }

    private void awaitMain(ReadyList list) throws IOException {
        SharedLoop loop = list.loop;
        loop.lock.lock();
        try {
            if (!dropIfUnneeded(list)) {
                waiter.setMain(list);
                boolean led = loop.driver.await(waiter, /* onRing= */ false);
                waiter.collectKernelEvents(/* anyway= */ !led);
                waiter.collect(list);
            } else {
                waiter.collectKernelEvents(/* anyway= */ true);
            }
        } finally {
            loop.lock.unlock();
        }
    }

    private void follow(ReadyList list) throws IOException {
        list.loop.lock.lock();
        try {
            if (!dropIfUnneeded(list)) {
                list.nest(null);
                list.followed = true;
                list.loop.driver.addFollower();
                if (list.keepReady()) {
                    waiter.onNews(list);
                }
            }
        } finally {
            list.loop.lock.unlock();
        }
    }

    private void stopFollowing(ReadyList list) {
        list.loop.lock.lock();
        try {
            if (list.followed) {
                list.followed = false;
                list.loop.driver.removeFollower();
                waiter.collect(list);
            }
        } finally {
            list.loop.lock.unlock();
        }
    }

    /** The own loop's list stays even while it is empty, since some servers drop their interest for each request. */
    private boolean dropIfUnneeded(ReadyList list) throws IOException {
        if (list.hasInterests() || (list.loop == own && !list.loop.hasEnded())) {
            return false;
        }
        list.nest(null);
        synchronized (this) {
            List<ReadyList> fewer = new ArrayList<>(Arrays.asList(lists));
            fewer.remove(list);
            lists = fewer.toArray(new ReadyList[0]);
        }
        return true;
    }

    /** The application is about to close the instance, in which no thread waits. */
    public void close() {
        closed = true;
        kernel.beforeClose();
        SharedLoop loop = own;
        if (loop != null) {
            loop.wanted = false;
        }
    }
}
