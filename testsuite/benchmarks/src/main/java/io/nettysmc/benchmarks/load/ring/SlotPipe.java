package io.nettysmc.benchmarks.load.ring;

import java.nio.ByteBuffer;

/**
 * Each message in a slot, followed by its number. There is no producer's cursor for the two cores to fight over, and a
 * 64-byte message shares a pair of cache lines with its number, so that the prefetcher can bring both at once.
 */
final class SlotPipe extends MappedPipe {
    private final int slots;
    private long count;
    private long consumed;

    SlotPipe(ByteBuffer memory, int capacity, int size) {
        super(memory, capacity, size);
        slots = capacity / (2 * size);
    }

    @Override
    public void send(ByteBuffer message) {
        if (count - consumed >= slots) {
            consumed = await(CONSUMED, count - slots + 1);
        }
        int offset = offset();
        memory.put(offset, message, 0, size);
        LONGS.setRelease(memory, offset + size, ++count);
    }

    @Override
    public void receive(ByteBuffer message) {
        int offset = offset();
        await(offset + size, ++count);
        message.put(0, memory, offset, size);
        if ((count & (slots / 8 - 1)) == 0) {
            LONGS.setRelease(memory, CONSUMED, count);
        }
    }

    private int offset() {
        return DATA + (int) (count & (slots - 1)) * 2 * size;
    }
}
