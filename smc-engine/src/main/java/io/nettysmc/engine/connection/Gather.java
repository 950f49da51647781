package io.nettysmc.engine.connection;

import io.netty.buffer.ByteBuf;
import io.netty.channel.unix.IovArray;
import org.jspecify.annotations.Nullable;

/** The direct buffers of one write, in order. It neither retains them nor moves their indices, and is reused. */
public final class Gather {
    /** One less than IOV_MAX, which leaves room for a record's header. */
    private static final int CAPACITY = 1023;

    private final ByteBuf[] buffers = new ByteBuf[CAPACITY];
    private int count;
    private long bytes;
    private @Nullable IovArray iovecs;

    /** Adds a buffer, and returns whether there is room for another. */
    public boolean add(ByteBuf buffer) {
        int length = buffer.readableBytes();
        if (length > 0) {
            buffers[count++] = buffer;
            bytes += length;
        }
        return count < CAPACITY;
    }

    public int count() {
        return count;
    }

    public ByteBuf get(int index) {
        return buffers[index];
    }

    public long bytes() {
        return bytes;
    }

    @SuppressWarnings("NullAway") // Slots from count on are never read.
    public void clear() {
        for (int i = 0; i < count; i++) {
            buffers[i] = null;
        }
        count = 0;
        bytes = 0;
    }

    /** Describes {@code prefix} and up to {@code limit} of these bytes, or as many as the array can hold. */
    IovArray toIovecs(@Nullable ByteBuf prefix, long limit) {
        if (iovecs == null) {
            iovecs = new IovArray();
        }
        iovecs.clear();
        boolean room = prefix == null || iovecs.add(prefix, prefix.readerIndex(), prefix.readableBytes());
        long left = limit;
        for (int i = 0; room && left > 0 && i < count; i++) {
            int length = (int) Math.min(left, buffers[i].readableBytes());
            room = iovecs.add(buffers[i], buffers[i].readerIndex(), length);
            left -= length;
        }
        return iovecs;
    }

    void release() {
        if (iovecs != null) {
            iovecs.release();
            iovecs = null;
        }
    }
}
