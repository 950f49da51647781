package io.nettysmc.engine.linux;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Native memory for the arguments of a system call, borrowed for that call. Any thread. It is not the JDK's direct
 * memory, which the application may have used up, and whose allocation collects garbage and sleeps when it is short.
 */
final class Scratch implements AutoCloseable {
    static final int SIZE = 4096;

    /**
     * A thread borrows from one group of places, which it shares with few others. Nothing belongs to a thread, so one
     * that ends leaves nothing behind, and a group keeps only as many as were ever borrowed from it at once.
     */
    static final int GROUPS = 256;

    /** They fill a cache line, so that threads of different groups do not slow each other. */
    private static final int PLACES = 16;

    private static final AtomicReferenceArray<@Nullable Scratch> IDLE = new AtomicReferenceArray<>(GROUPS * PLACES);

    final ByteBuffer buffer;
    final long address;

    private Scratch(long address) {
        this.address = address;
        this.buffer = Syscalls.wrap(address, SIZE).order(ByteOrder.nativeOrder());
    }

    static Scratch take() {
        int first = firstPlace();
        for (int place = first; place < first + PLACES; place++) {
            Scratch idle = IDLE.getAndSet(place, null);
            if (idle != null) {
                idle.buffer.clear();
                return idle;
            }
        }
        long address = Syscalls.mmap(SIZE, Syscalls.MAP_PRIVATE_ANONYMOUS, -1);
        if (address < 0) {
            throw new OutOfMemoryError("mmap failed with errno " + -address);
        }
        try {
            return new Scratch(address);
        } catch (OutOfMemoryError e) {
            Syscalls.munmap(address, SIZE);
            throw e;
        }
    }

    private static int firstPlace() {
        return (System.identityHashCode(Thread.currentThread()) & (GROUPS - 1)) * PLACES;
    }

    @Override
    public void close() {
        int first = firstPlace();
        for (int place = first; place < first + PLACES; place++) {
            if (IDLE.compareAndSet(place, null, this)) {
                return;
            }
        }
        Syscalls.munmap(address, SIZE);
    }
}
