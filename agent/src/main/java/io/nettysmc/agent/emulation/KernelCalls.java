package io.nettysmc.agent.emulation;

import io.nettysmc.engine.LateSocket;
import io.nettysmc.engine.ProcessState;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The calls that the application makes to the kernel for one socket: which are under way, and what they have carried.
 * Each direction has one caller at a time.
 */
public final class KernelCalls {
    /** How to end a thread's blocking call with EINTR. */
    public interface Signals {
        /** What {@link #signal} takes for the current thread, or a number below 1 if it is virtual. */
        long currentThread();

        void signal(long thread);
    }

    private static final AtomicReferenceFieldUpdater<Direction, @Nullable Thread> CALLER =
            AtomicReferenceFieldUpdater.newUpdater(Direction.class, Thread.class, "caller");

    /** A blocked reader that has been interrupted waits so often for a gap between another thread's writes. */
    private static final int MAX_PAUSES = 40;

    private static final long NOT_BLOCKED = 0;
    private static final long PARKED = -1;

    private static volatile @Nullable Signals signals;

    /** Its caller writes the counts before it leaves. Others may see them late, unless they have seen it leave. */
    private static final class Direction {
        volatile @Nullable Thread caller;
        long bytes;
        long transfers;
        long traffic;

        // What has been passed on, under the socket's monitor.
        long bytesTold;
        long transfersTold;
    }

    private final Direction input = new Direction();
    private final Direction output = new Direction();

    /** The other calls that must not overlap an adoption. */
    private final AtomicInteger numControls = new AtomicInteger();

    private volatile long blockedReader = NOT_BLOCKED;
    private volatile int pausesLeft;

    // Under the socket's monitor.
    private long trafficTold;
    private boolean counted;

    KernelCalls() {}

    /** Only the JDK's sockets block, and its hooks provide the means. */
    public static void use(Signals means) {
        signals = means;
    }

    private Direction directionOf(Call call) {
        return call.isInput() ? input : output;
    }

    /** Returns false if another thread is in a call of that direction. */
    boolean tryBegin(Call call, boolean blocks) {
        if (!CALLER.compareAndSet(directionOf(call), null, Thread.currentThread())) {
            return false;
        }
        Signals means = signals;
        if (blocks && call.isInput() && means != null) {
            long thread = means.currentThread();
            blockedReader = thread > 0 ? thread : PARKED;
        }
        return true;
    }

    /** Does nothing unless this thread has begun the call. A {@code result} above 0 is a number of bytes. */
    void end(Call call, long result) {
        Direction direction = directionOf(call);
        if (direction.caller != Thread.currentThread()) {
            return;
        }
        try {
            if (result > 0) {
                direction.bytes += result;
                direction.transfers++;
                direction.traffic += LateSocket.trafficOf(result);
            }
        } finally {
            if (call.isInput() && blockedReader != NOT_BLOCKED) {
                blockedReader = NOT_BLOCKED;
            }
            direction.caller = null;
        }
    }

    void beginControl() {
        numControls.incrementAndGet();
    }

    /** The descriptor's number may have passed to this socket since the call began. */
    void endControl() {
        if (numControls.get() > 0) {
            numControls.decrementAndGet();
        }
    }

    boolean isAnyUnderWay() {
        return input.caller != null || output.caller != null || numControls.get() > 0;
    }

    /**
     * Makes a reader that is blocked in the kernel try again. It must be kept from going on past {@link #end}
     * meanwhile, since a signal to a thread that has ended could crash the JVM. The signal is lost if it comes too
     * early.
     */
    void interruptReader() {
        long thread = blockedReader;
        Signals means = signals;
        if (thread != NOT_BLOCKED) {
            pausesLeft = MAX_PAUSES;
        }
        if (thread == PARKED) {
            LockSupport.unpark(input.caller);
        } else if (thread != NOT_BLOCKED && means != null) {
            means.signal(thread);
        }
    }

    /** Whether a reader that has been interrupted is to wait once more, before it blocks in the kernel again. */
    boolean takePause() {
        int left = pausesLeft;
        if (left > 0) {
            pausesLeft = left - 1;
        }
        return left > 0;
    }

    /** Counts the socket among the process's open ones on TCP, or no longer. A loop counts those that it has. */
    void setCounted(boolean open) {
        if (counted != open) {
            ProcessState.CURRENT.totals.addKernelSockets(open ? 1 : -1);
            counted = open;
        }
    }

    long bytesRead() {
        return input.bytes;
    }

    long bytesWritten() {
        return output.bytes;
    }

    /** All that counts toward the threshold. */
    long traffic() {
        return input.traffic + output.traffic;
    }

    /** Passes on what has been carried since the last time: to the process's counters, and to {@code late}. */
    void tell(@Nullable LateSocket late) {
        long read = input.bytes - input.bytesTold;
        long written = output.bytes - output.bytesTold;
        long reads = input.transfers - input.transfersTold;
        long writes = output.transfers - output.transfersTold;
        long more = traffic() - trafficTold;
        input.bytesTold += read;
        output.bytesTold += written;
        input.transfersTold += reads;
        output.transfersTold += writes;
        trafficTold += more;
        ProcessState.CURRENT.totals.addKernelTraffic(read, written, writes);
        if (late != null) {
            late.count(read, reads, written, writes, more);
        }
    }

    /** Gives a socket that has just been made what {@link #tell} has passed on without it. */
    void catchUp(LateSocket late) {
        late.count(input.bytesTold, input.transfersTold, output.bytesTold, output.transfersTold, trafficTold);
    }
}
