package io.nettysmc.benchmarks.load.ring;

import java.nio.ByteBuffer;

/**
 * Messages back to back, behind a producer's and a consumer's cursor. Each end reads the other's cursor only when its
 * copy has run out. The size is a power of two, so a message never straddles the end.
 */
final class CursorPipe extends MappedPipe {
    private final int reportMask;
    private long position;
    private long peerPosition;

    CursorPipe(ByteBuffer memory, int capacity, int size) {
        super(memory, capacity, size);
        reportMask = Math.max(capacity / 8, size) - 1;
    }

    @Override
    public void send(ByteBuffer message) {
        long end = position + size;
        if (end - peerPosition > capacity) {
            peerPosition = await(CONSUMED, end - capacity);
        }
        memory.put(offset(), message, 0, size);
        position = end;
        LONGS.setRelease(memory, PRODUCED, end);
    }

    @Override
    public void receive(ByteBuffer message) {
        long end = position + size;
        if (end > peerPosition) {
            peerPosition = await(PRODUCED, end);
        }
        message.put(0, memory, offset(), size);
        position = end;
        if ((end & reportMask) == 0) {
            LONGS.setRelease(memory, CONSUMED, end);
        }
    }

    private int offset() {
        return DATA + (int) (position & (capacity - 1));
    }
}
