package io.nettysmc.engine.linux;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Native memory for the arguments of a system call. Each thread has its own, and uses it within one call. */
final class Scratch {
    static final int SIZE = 4096;

    /** It holds a type of the JDK's, so that a container's threads do not keep this class loader alive. */
    private static final ThreadLocal<ByteBuffer> BUFFERS =
            ThreadLocal.withInitial(() -> ByteBuffer.allocateDirect(SIZE).order(ByteOrder.nativeOrder()));

    final ByteBuffer buffer = BUFFERS.get().clear();
    final long address = Syscalls.addressOf(buffer);

    private Scratch() {}

    static Scratch get() {
        return new Scratch();
    }
}
