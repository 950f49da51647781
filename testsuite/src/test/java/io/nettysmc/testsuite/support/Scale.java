package io.nettysmc.testsuite.support;

/** Sizes, and the choice between a test's usual and its long variant. */
public final class Scale {
    public static final int KIB = 1024;
    public static final int MIB = 1024 * KIB;

    private Scale() {}

    /** Returns {@code full} under {@code -Dsmc.full=true}, and otherwise {@code usual}. */
    public static int of(int usual, int full) {
        return isFull() ? full : usual;
    }

    public static boolean isFull() {
        return Boolean.getBoolean("smc.full");
    }
}
