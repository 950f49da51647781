package io.nettysmc.benchmarks.load.ring;

import io.nettysmc.benchmarks.load.RingShape;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** A bare ring in a shared mapping. */
abstract class MappedPipe implements Pipe {
    static final VarHandle LONGS = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

    /** The two cursors are far enough apart that no prefetcher couples them. */
    static final int PRODUCED = 0;

    static final int CONSUMED = 2048;
    static final int DATA = 4096;

    final ByteBuffer memory;
    final int capacity;
    final int size;

    MappedPipe(ByteBuffer memory, int capacity, int size) {
        this.memory = memory;
        this.capacity = capacity;
        this.size = size;
    }

    /** Maps direction 0, towards the server, or direction 1. */
    static Pipe map(Path file, int direction, RingShape shape, int size) throws IOException {
        long length = (long) DATA + shape.capacity();
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            ByteBuffer memory = channel.map(FileChannel.MapMode.READ_WRITE, direction * length, length);
            return shape.slots()
                    ? new SlotPipe(memory, shape.capacity(), size)
                    : new CursorPipe(memory, shape.capacity(), size);
        }
    }

    /** Waits for a shared number to reach {@code least}, and returns it. */
    final long await(int offset, long least) {
        long value = (long) LONGS.getAcquire(memory, offset);
        while (value < least) {
            Thread.onSpinWait();
            value = (long) LONGS.getAcquire(memory, offset);
        }
        return value;
    }
}
