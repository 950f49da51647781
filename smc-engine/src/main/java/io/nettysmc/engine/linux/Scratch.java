package io.nettysmc.engine.linux;

import io.netty.channel.unix.Buffer;
import io.netty.util.concurrent.FastThreadLocal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Native memory for the arguments of a system call. Each thread has its own, and uses it within one call. */
final class Scratch {
    private static final int SIZE = 4096;
    private static final FastThreadLocal<Scratch> CURRENT = new FastThreadLocal<>() {
        @Override
        protected Scratch initialValue() {
            return new Scratch();
        }
    };

    final ByteBuffer buffer = ByteBuffer.allocateDirect(SIZE).order(ByteOrder.nativeOrder());
    final long address = Buffer.memoryAddress(buffer);

    private Scratch() {}

    static Scratch get() {
        Scratch scratch = CURRENT.get();
        scratch.buffer.clear();
        return scratch;
    }
}
