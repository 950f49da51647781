package io.nettysmc.engine.linux;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A range of mapped memory, which another process or a device may be writing. Every access is checked against the
 * range, and names its ordering. Values are in native byte order.
 *
 * <p>Threads that share a mapping or its slices must all be done before one unmaps it. Any later access throws.
 */
public final class Memory {
    private static final VarHandle LONGS = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());
    private static final ByteBuffer UNMAPPED = ByteBuffer.allocateDirect(0);
    private static final long PAGE_SIZE = Syscalls.pageSize();
    private static final AtomicLong MAPPED = new AtomicLong();

    private final long address;
    private final int size;
    private final List<Memory> slices = new ArrayList<>(0);
    private ByteBuffer buffer;

    private Memory(long address, int size, ByteBuffer buffer) {
        this.address = address;
        this.size = size;
        this.buffer = buffer.order(ByteOrder.nativeOrder());
    }

    /** Maps zeroed private memory. Pages are allocated as they are touched. */
    public static Memory allocate(int size) throws IOException {
        return map(size, Syscalls.MAP_PRIVATE_ANONYMOUS, -1);
    }

    static Memory mapShared(int fd, int size) throws IOException {
        return map(size, Syscalls.MAP_SHARED, fd);
    }

    private static Memory map(int size, int flags, int fd) throws IOException {
        long address = Syscalls.check("mmap", Syscalls.mmap(size, flags, fd));
        try {
            Memory memory = new Memory(address, size, Syscalls.wrap(address, size));
            MAPPED.addAndGet(size);
            return memory;
        } catch (OutOfMemoryError e) {
            Syscalls.munmap(address, size);
            throw e;
        }
    }

    /** The bytes that this process has mapped through this class and not yet unmapped. Any thread. */
    public static long totalMapped() {
        return MAPPED.get();
    }

    /** A part of this memory, valid until this is unmapped. */
    public Memory slice(int offset, int length) {
        Memory slice = new Memory(address + offset, length, buffer.slice(offset, length));
        slices.add(slice);
        return slice;
    }

    /** Gives the memory back at once. Call it on the mapping, not on a slice; a second call does nothing. */
    public void unmap() {
        if (buffer != UNMAPPED) {
            invalidate();
            Syscalls.munmap(address, size);
            MAPPED.addAndGet(-size);
        }
    }

    private void invalidate() {
        buffer = UNMAPPED;
        slices.forEach(Memory::invalidate);
    }

    /**
     * Frees the whole pages of a shared mapping from {@code offset} on, in every process. They read as zero afterwards.
     * If the kernel refuses, they stay as they are.
     */
    public void discardFrom(int offset) {
        long start = (address + offset + PAGE_SIZE - 1) & -PAGE_SIZE;
        long end = (address + buffer.capacity()) & -PAGE_SIZE;
        if (start < end) {
            Syscalls.madvise(start, end - start, Syscalls.MADV_REMOVE);
        }
    }

    public long address() {
        return address;
    }

    public int size() {
        return size;
    }

    /** A view for absolute access, which must not be kept past {@link #unmap}. */
    public ByteBuffer buffer() {
        return buffer;
    }

    public long getLongAcquire(int offset) {
        return (long) LONGS.getAcquire(buffer, offset);
    }

    public long getLongVolatile(int offset) {
        return (long) LONGS.getVolatile(buffer, offset);
    }

    public void putLongRelease(int offset, long value) {
        LONGS.setRelease(buffer, offset, value);
    }

    /** Returns the value found, which equals {@code expected} if {@code value} was stored. Sequentially consistent. */
    public long compareAndExchangeLong(int offset, long expected, long value) {
        return (long) LONGS.compareAndExchange(buffer, offset, expected, value);
    }

    /** Sequentially consistent. */
    public long getAndSetLong(int offset, long value) {
        return (long) LONGS.getAndSet(buffer, offset, value);
    }

    /** Sequentially consistent. */
    public long getAndBitwiseOrLong(int offset, long mask) {
        return (long) LONGS.getAndBitwiseOr(buffer, offset, mask);
    }

    /** Copies from the address {@code source}, for which the caller vouches. */
    public void copyIn(int offset, long source, int length) {
        buffer.put(offset, AddressSpace.windowOf(source), AddressSpace.indexOf(source), length);
    }

    /** Copies to the address {@code target}, for which the caller vouches. */
    public void copyOut(int offset, long target, int length) {
        AddressSpace.windowOf(target).put(AddressSpace.indexOf(target), buffer, offset, length);
    }
}
