package io.nettysmc.engine.ring;

/** Arithmetic on cursors, each packed in a long as {@code wrapCount << 32 | offset}. Ring sizes are powers of two. */
public final class Cursor {
    /** The bits that a cursor uses. */
    public static final long MASK = 0xFFFF_FFFF_FFFFL;

    private static final int WRAP_MASK = 0xFFFF;

    private Cursor() {}

    /** The cursor after {@code count} bytes have passed through a ring of {@code size}. */
    public static long of(long count, int size) {
        long wraps = (count >>> Integer.numberOfTrailingZeros(size)) & WRAP_MASK;
        return wraps << 32 | (count & (size - 1));
    }

    static boolean isValid(long cursor, int size) {
        return (cursor & ~MASK) == 0 && (cursor & 0xFFFF_FFFFL) < size;
    }

    /** How far {@code cursor} lies beyond {@code count}: negative if it is stale. */
    static long beyond(long cursor, long count, int size) {
        return distance(of(count, size), cursor, size);
    }

    /**
     * How far {@code cursor} lies beyond the cursor {@code known}. The wrap counts are compared as a signed 16-bit
     * difference, so their overflow needs no special case.
     */
    public static long distance(long known, long cursor, int size) {
        short wraps = (short) ((cursor >>> 32) - (known >>> 32));
        return (long) wraps * size + ((int) cursor - (int) known);
    }
}
