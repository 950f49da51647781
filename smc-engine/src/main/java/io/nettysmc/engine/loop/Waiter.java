package io.nettysmc.engine.loop;

import io.nettysmc.engine.linux.Epoll;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A thread that waits for something which a {@link SharedDriver}'s loop brings about.
 *
 * <pre>
 *  AWAKE &lt;--&gt; ASLEEP
 *    +--wake----+--wake and signal--&gt; WOKEN --the thread looks again--&gt; AWAKE
 * </pre>
 */
public abstract class Waiter {
    /** The time-out of a wait that has none. */
    public static final long FOR_EVER = Tasks.NONE;

    private static final int AWAKE = 0;
    private static final int ASLEEP = 1;
    private static final int WOKEN = 2;

    /** The driver that counts it as a follower, under that one's lock. */
    @Nullable
    SharedDriver follows;

    private final AtomicInteger state = new AtomicInteger();
    private final AtomicBoolean queuedForSignal = new AtomicBoolean();
    private @Nullable Waiter nextToSignal;
    private long timeout;
    private long start;

    /** Begins a wait of {@code nanos}, which may be 0 or {@link #FOR_EVER}. */
    protected final void setTimeout(long nanos) {
        timeout = nanos;
        start = nanos == 0 || nanos == FOR_EVER ? 0 : System.nanoTime();
    }

    /** Whether what it waits for has come. Under the lock. */
    protected abstract boolean hasResult();

    /** Whether it can sleep until a loop has events. */
    protected abstract boolean canSleepOnLoop();

    /** Under the lock, before {@link #sleep} with the same {@code loop}. */
    protected void prepareSleep(@Nullable Epoll loop) throws IOException {}

    /**
     * Sleeps for up to {@code nanos}, or until {@link #signal}, or until {@code loop} has events. Returns the number of
     * those that it has collected. It holds the lock only if the time is 0.
     */
    protected abstract int sleep(@Nullable Epoll loop, long nanos) throws IOException;

    /** Ends the current or the next {@link #sleep}. Any thread. */
    protected abstract void signal();

    /** Sleeps once with no loop and no lock, unless the {@code news} that comes before a {@link #wake} is there. */
    protected final void sleepOnNoLoop(BooleanSupplier news) throws IOException {
        state.set(ASLEEP);
        try {
            sleep(null, news.getAsBoolean() ? 0 : nanosLeft(System.nanoTime()));
        } finally {
            onAwake();
        }
    }

    /** Makes it look again. Any thread. */
    public final void wake() {
        if (markWoken()) {
            signal();
        }
    }

    /**
     * Keeps it from spinning on or falling asleep. If it is asleep, it stays so, and can still be woken. Any thread.
     */
    protected final void keepAwake() {
        state.compareAndSet(AWAKE, WOKEN);
    }

    /** Returns whether it is asleep, so that the caller must see to it that the sleep ends. Any thread. */
    final boolean markWoken() {
        return state.get() != WOKEN && state.getAndSet(WOKEN) == ASLEEP;
    }

    /** Returns false if it is in some lock's list already, whose signal will do. */
    final boolean tryQueueForSignal(@Nullable Waiter next) {
        boolean free = queuedForSignal.compareAndSet(false, true);
        if (free) {
            nextToSignal = next;
        }
        return free;
    }

    final @Nullable Waiter signalAndGetNext() {
        Waiter next = nextToSignal;
        nextToSignal = null;
        queuedForSignal.set(false);
        signal();
        return next;
    }

    /** Whether the wait is over. It first forgets any wake-up, so that one which comes too late for it is kept. */
    final boolean lookAgain() {
        if (state.get() != AWAKE) {
            state.set(AWAKE);
        }
        return hasResult() || isTimeUp();
    }

    public final boolean isTimeUp() {
        return timeout == 0 || (timeout != FOR_EVER && nanosLeft(System.nanoTime()) <= 0);
    }

    final long nanosLeft(long now) {
        return timeout == 0 || timeout == FOR_EVER ? timeout : timeout - (now - start);
    }

    final boolean canBlock() {
        return timeout != 0 && state.get() != WOKEN;
    }

    final boolean tryFallAsleep() {
        return timeout != 0 && state.compareAndSet(AWAKE, ASLEEP);
    }

    /** Spares a waker the signal. */
    final void onAwake() {
        state.compareAndSet(ASLEEP, AWAKE);
    }
}
