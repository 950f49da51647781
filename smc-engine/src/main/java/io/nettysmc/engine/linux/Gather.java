package io.nettysmc.engine.linux;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The ranges of native memory that make up one write, in order. It is reused, and belongs to one thread. */
public final class Gather {
    /** One less than IOV_MAX, which leaves room for a record's header. */
    private static final int CAPACITY = 1023;

    private static final int IOVEC_SIZE = 16;

    /** The bytes of a gathering write, which are asked for only if some can be taken. */
    @FunctionalInterface
    public interface Source {
        /** Adds at least one range. Those beyond {@code capacity} bytes would not be taken. */
        void gather(Gather target, long capacity) throws IOException;
    }

    private final long[] addresses = new long[CAPACITY];
    private final int[] lengths = new int[CAPACITY];
    private int count;
    private long bytes;
    private @Nullable Memory iovecs;

    public Gather clear() {
        count = 0;
        bytes = 0;
        return this;
    }

    /** Adds a range, unless it is empty. There must be room. */
    public Gather add(long address, int length) {
        if (length > 0) {
            addresses[count] = address;
            lengths[count++] = length;
            bytes += length;
        }
        return this;
    }

    public boolean isFull() {
        return count == CAPACITY;
    }

    public int count() {
        return count;
    }

    public long address(int index) {
        return addresses[index];
    }

    public int length(int index) {
        return lengths[index];
    }

    public long bytes() {
        return bytes;
    }

    /** Writes the prefix and then up to {@code limit} of these bytes. Returns the call's result. */
    long writev(int fd, long prefix, int prefixLength, long limit) throws IOException {
        if (iovecs == null) {
            iovecs = Memory.allocate((CAPACITY + 1) * IOVEC_SIZE);
        }
        ByteBuffer array = iovecs.buffer().clear().putLong(prefix).putLong(prefixLength);
        long left = limit;
        for (int i = 0; left > 0 && i < count; i++) {
            long length = Math.min(left, lengths[i]);
            array.putLong(addresses[i]).putLong(length);
            left -= length;
        }
        return Syscalls.writev(fd, iovecs.address(), array.position() / IOVEC_SIZE);
    }

    /** Frees the native memory. */
    public void release() {
        if (iovecs != null) {
            iovecs.unmap();
            iovecs = null;
        }
    }
}
