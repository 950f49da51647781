package io.nettysmc.engine.linux;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Reaches native addresses through {@link ByteBuffer}s. A copy between buffers is the JDK's only supported way to copy
 * native memory without a JNI call, so each gibibyte of the address space that is used gets a buffer that spans it and
 * the next.
 */
public final class AddressSpace {
    private static final int WINDOW_SHIFT = 30;

    /** Any thread reads and replaces these without ordering, which the final fields of a window make safe. */
    private static final @Nullable Window[] WINDOWS = new Window[1024];

    private record Window(long number, ByteBuffer buffer) {}

    private AddressSpace() {}

    /** The address of the byte at a direct buffer's position. */
    public static long addressOf(ByteBuffer buffer) {
        if (!buffer.isDirect()) {
            throw new IllegalArgumentException("Not a direct buffer: " + buffer);
        }
        return Syscalls.addressOf(buffer) + buffer.position();
    }

    /** Reads from an address for which the caller vouches. */
    public static long getLong(long address) {
        return windowOf(address).getLong(indexOf(address));
    }

    static void putInt(long address, int value) {
        windowOf(address).putInt(indexOf(address), value);
    }

    /** A buffer for absolute access, which has {@code address} at {@link #indexOf} and a gibibyte after it. */
    static ByteBuffer windowOf(long address) {
        long number = address >>> WINDOW_SHIFT;
        int slot = (int) number & (WINDOWS.length - 1);
        Window window = WINDOWS[slot];
        if (window == null || window.number != number) {
            window = new Window(
                    number,
                    Syscalls.wrap(number << WINDOW_SHIFT, Integer.MAX_VALUE).order(ByteOrder.nativeOrder()));
            WINDOWS[slot] = window;
        }
        return window.buffer;
    }

    static int indexOf(long address) {
        return (int) address & ((1 << WINDOW_SHIFT) - 1);
    }
}
