package io.nettysmc.engine.wire;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A movable view of one CDC message: a snapshot of a connection's cursors and state. It allocates nothing, and
 * belongs to one thread.
 *
 * <p>As an extension, the connection's new bytes may follow it in the same message, as its <b>payload</b>.
 *
 * <p>A cursor is one long: {@code wrapCount << 32 | offset}. Nothing that a peer sent is checked here: its offsets are
 * unsigned, and may lie outside the ring.
 */
public final class Cdc {
    public static final int LENGTH = 44;

    /** With the CDC and its own headers, this fills the 256 bytes that an mlx5 adapter takes without reading memory. */
    public static final int MAX_PAYLOAD = 192;

    /** The token of a message that belongs to no connection, and only returns credits. */
    public static final int CREDIT_ONLY_TOKEN = 0;

    /** The flag of a message that says only which CDC its sender takes for received. The rings define the others. */
    public static final int FAILOVER_CHECK = 0x0800;

    private static final int TYPE = 0xFE;
    private static final short HEADER = (short) (TYPE << 8 | LENGTH);
    private static final long CURSOR_MASK = 0xFFFF_FFFF_FFFFL;

    private static final int SEQUENCE = 2;
    private static final int TOKEN = 4;
    private static final int PRODUCER = 8;
    private static final int CONSUMER = 16;
    private static final int FLAGS = 24;
    private static final int CREDITS = 26;
    private static final int STREAM_BASE = 28;
    private static final int RESERVED = 36;

    private static final VarHandle SHORTS = MethodHandles.byteBufferViewVarHandle(short[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle INTS = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private ByteBuffer buffer = ByteBuffer.allocate(0);
    private int offset;

    /** Whether a received message of {@code length} bytes is a CDC. If not, {@link Llc#decode} judges it. */
    public static boolean isCdc(ByteBuffer buffer, int offset, int length) {
        return length >= LENGTH && (short) SHORTS.get(buffer, offset) == HEADER;
    }

    /** Points this view at the message that starts at {@code offset}. */
    public Cdc wrap(ByteBuffer buffer, int offset) {
        if (this.buffer != buffer) {
            this.buffer = buffer; // Storing a reference costs a fence, in the collector's barrier.
        }
        this.offset = offset;
        return this;
    }

    /** Starts a message with these fields, and zeroes the rest. The sequence number is taken modulo 65536. */
    public Cdc start(int token, int sequence, int credits) {
        INTS.set(buffer, offset + TOKEN, token);
        LONGS.set(buffer, offset + STREAM_BASE, 0L);
        LONGS.set(buffer, offset + RESERVED, 0L);
        putShort(0, HEADER).putShort(SEQUENCE, sequence).putShort(CREDITS, credits);
        return producer(0).consumer(0).flags(0);
    }

    /** 0 to 65535. A connection's first is 1. */
    public int sequence() {
        return getShort(SEQUENCE);
    }

    /** The receiver's name for the connection. */
    public int token() {
        return (int) INTS.get(buffer, offset + TOKEN);
    }

    /** The next byte that the sender will write in the receiver's ring. */
    public long producer() {
        return getLong(PRODUCER) & CURSOR_MASK;
    }

    /** The wrap count is taken modulo 65536. */
    public Cdc producer(long cursor) {
        return putLong(PRODUCER, cursor & CURSOR_MASK);
    }

    /** The next byte that the sender will read in its own ring. */
    public long consumer() {
        return getLong(CONSUMER) & CURSOR_MASK;
    }

    /** The wrap count is taken modulo 65536. */
    public Cdc consumer(long cursor) {
        return putLong(CONSUMER, cursor & CURSOR_MASK);
    }

    /** Both flag bytes, the first one high. */
    public int flags() {
        return getShort(FLAGS);
    }

    public Cdc flags(int flags) {
        return putShort(FLAGS, flags);
    }

    /** An extension, zero from Linux: the receives that the sender has posted since it last said, 0 to 65535. */
    public int credits() {
        return getShort(CREDITS);
    }

    /** An extension, zero from Linux: ties the ring's bytes to their place in the connection's stream. */
    public long streamBase() {
        return getLong(STREAM_BASE);
    }

    public Cdc streamBase(long streamBase) {
        return putLong(STREAM_BASE, streamBase);
    }

    /** Copies {@code length} bytes from a ring to the payload. They start at {@code from}, and may wrap. */
    public void putPayload(ByteBuffer ring, int from, int length) {
        int first = Math.min(length, ring.capacity() - from);
        buffer.put(offset + LENGTH, ring, from, first);
        if (first < length) {
            buffer.put(offset + LENGTH + first, ring, 0, length - first);
        }
    }

    /** Copies {@code length} bytes from the payload to a ring. They start at {@code to}, and may wrap. */
    public void getPayload(ByteBuffer ring, int to, int length) {
        int first = Math.min(length, ring.capacity() - to);
        ring.put(to, buffer, offset + LENGTH, first);
        if (first < length) {
            ring.put(0, buffer, offset + LENGTH + first, length - first);
        }
    }

    private int getShort(int field) {
        return (short) SHORTS.get(buffer, offset + field) & 0xFFFF;
    }

    private Cdc putShort(int field, int value) {
        SHORTS.set(buffer, offset + field, (short) value);
        return this;
    }

    private long getLong(int field) {
        return (long) LONGS.get(buffer, offset + field);
    }

    private Cdc putLong(int field, long value) {
        LONGS.set(buffer, offset + field, value);
        return this;
    }
}
