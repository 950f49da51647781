package io.nettysmc.engine.loop;

import io.nettysmc.engine.linux.Epoll;
import java.io.IOException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The current thread, as it waits for a condition. It sleeps in the loop's epoll instance, or parks. */
public final class ThreadWaiter extends Waiter {
    private static final @Nullable Class<?> VIRTUAL =
            Class.forName(Thread.class.getModule(), "java.lang.VirtualThread");

    private final Thread thread = Thread.currentThread();
    private final BooleanSupplier condition;
    private final boolean interruptible;
    private volatile @Nullable Epoll sleepsIn;
    private boolean interrupted;

    /** The condition is asked under the lock. {@link #finish} must follow the wait. */
    public ThreadWaiter(BooleanSupplier condition, long timeoutNanos, boolean interruptible) {
        this.condition = condition;
        this.interruptible = interruptible;
        setTimeout(timeoutNanos);
    }

    /** It allocates nothing, since {@link LoopLock#lock} asks it and must succeed on a full heap. */
    public static boolean isVirtual(Thread thread) {
        return thread.getClass() == VIRTUAL;
    }

    @Override
    public boolean hasResult() {
        return condition.getAsBoolean() || (interruptible && thread.isInterrupted());
    }

    /** In epoll a virtual thread would keep its carrier, and no thread would notice an interrupt. */
    @Override
    protected boolean canSleepOnLoop() {
        return !interruptible && !isVirtual(thread);
    }

    @Override
    protected void prepareSleep(@Nullable Epoll loop) {
        if (sleepsIn != loop) {
            sleepsIn = loop;
        }
    }

    @Override
    protected int sleep(@Nullable Epoll loop, long nanos) throws IOException {
        if (loop != null) {
            return loop.collect(nanos);
        }
        interrupted |= !interruptible && Thread.interrupted(); // It would end each sleep at once.
        if (nanos == FOR_EVER) {
            LockSupport.park(this);
        } else {
            LockSupport.parkNanos(this, nanos);
        }
        return 0;
    }

    @Override
    protected void signal() {
        Epoll loop = sleepsIn;
        if (loop != null) {
            loop.signal();
        } else {
            LockSupport.unpark(thread);
        }
    }

    /** Gives the thread back any interrupt that the wait has taken from it. */
    public void finish() {
        if (interrupted) {
            thread.interrupt();
        }
    }
}
