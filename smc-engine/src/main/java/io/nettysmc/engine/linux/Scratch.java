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

    private static final AtomicReferenceArray<@Nullable Scratch> IDLE = new AtomicReferenceArray<>(64);

    final ByteBuffer buffer;
    final long address;

    private Scratch(long address) {
        this.address = address;
        this.buffer = Syscalls.wrap(address, SIZE).order(ByteOrder.nativeOrder());
    }

    static Scratch take() {
        Scratch idle = IDLE.getAndSet(place(), null);
        if (idle != null) {
            idle.buffer.clear();
            return idle;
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

    private static int place() {
        return System.identityHashCode(Thread.currentThread()) & (IDLE.length() - 1);
    }

    @Override
    public void close() {
        if (!IDLE.compareAndSet(place(), null, this)) {
            Syscalls.munmap(address, SIZE);
        }
    }
}
