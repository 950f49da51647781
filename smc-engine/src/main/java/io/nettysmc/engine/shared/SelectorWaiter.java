package io.nettysmc.engine.shared;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.linux.Epoll;
import io.nettysmc.engine.linux.ForeignEpoll;
import io.nettysmc.engine.loop.Waiter;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The thread that waits in a {@link SharedSelector}. It sleeps in the application's epoll instance, whose events it
 * gathers in the application's array.
 */
final class SelectorWaiter extends Waiter {
    private final ForeignEpoll kernel;

    /** The list on whose loop it waits. */
    private @Nullable ReadyList main;

    /** It is written before each list's lock is taken, so whoever holds one of those sees it. */
    private boolean waiting;

    /** Whether the wait must return to its selector, for news that is not the main list's. */
    private volatile boolean newsElsewhere;

    /** Whether the application has just made one of the kernel's events, as it does to wake the selector. */
    private volatile boolean kernelReady;

    private long address;
    private int capacity;
    private int count;
    private boolean askedKernel;
    private SharedSelector.@Nullable Park park;

    SelectorWaiter(ForeignEpoll kernel) {
        this.kernel = kernel;
    }

    void begin(long array, int size, long timeoutNanos, SharedSelector.@Nullable Park parker) {
        address = array;
        capacity = size;
        count = 0;
        askedKernel = false;
        park = parker;
        waiting = true;
        setTimeout(timeoutNanos);
    }

    /** Precedes each look at the selector's lists. */
    void forgetNews() {
        if (newsElsewhere) {
            newsElsewhere = false;
        }
    }

    void setMain(ReadyList list) {
        if (main != list) {
            main = list;
        }
    }

    void end() {
        waiting = false;
    }

    boolean isWaiting() {
        return waiting;
    }

    /** The number of events in the array. */
    int count() {
        return count;
    }

    /** Under the list's lock. */
    void collect(ReadyList list) {
        count = list.collect(address, count, capacity);
    }

    /** A socket of {@code list} has events. Under that list's lock. */
    void onNews(ReadyList list) {
        if (list.followed) {
            newsElsewhere = true;
        }
        list.loop.driver.wake(this);
    }

    /** Has it look at all the selector's lists again, before it sleeps. Any thread. */
    void onNewsElsewhere() {
        newsElsewhere = true;
        wake();
    }

    /** Any thread. The kernel's event ends a sleep by itself. */
    void onKernelEvent() {
        kernelReady = true;
        keepAwake();
    }

    /** Looks at the kernel's events if the application has made one, or {@code anyway} if it has not yet. */
    void collectKernelEvents(boolean anyway) throws IOException {
        if (count == 0 && (kernelReady || (anyway && !askedKernel))) {
            kernelReady = false;
            sleep(null, 0);
        }
    }

    /** Waits for the kernel's events, or for a first list. */
    void sleepAlone() throws IOException {
        sleepOnNoLoop(() -> newsElsewhere);
    }

    boolean isInterrupted() {
        return park != null && Thread.currentThread().isInterrupted();
    }

    @Override
    protected boolean hasResult() {
        return count > 0 || requireNonNull(main).keepReady() || newsElsewhere || kernelReady || isInterrupted();
    }

    @Override
    protected boolean canSleepOnLoop() {
        return true;
    }

    @Override
    protected void prepareSleep(@Nullable Epoll loop) throws IOException {
        requireNonNull(main).nest(loop);
    }

    @Override
    protected int sleep(@Nullable Epoll loop, long nanos) throws IOException {
        if (count > 0) {
            return 0; // A second look would report those events twice.
        }
        if (park != null && nanos > 0) {
            park.untilReadable(nanos);
        }
        int found = kernel.collect(address, capacity, park == null ? nanos : 0);
        askedKernel = true;
        boolean loopReady = false;
        for (int i = 0; i < found; i++) {
            int data = ForeignEpoll.dataOf(address, i);
            loopReady |= data == ForeignEpoll.NESTED;
            if (data >= 0) {
                ForeignEpoll.putEvent(address, count++, ForeignEpoll.maskOf(address, i), data);
            }
        }
        if (count > 0) {
            keepAwake();
        }
        return loopReady && loop != null ? loop.collect(0) : 0;
    }

    @Override
    protected void signal() {
        kernel.signal();
    }
}
