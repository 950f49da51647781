package io.nettysmc.engine;

import java.util.SplittableRandom;

/** Runs a property under many seeds, and names the one that fails. {@code -Dproperty.seed=N} runs that one alone. */
public final class Seeds {
    private static final Long ONLY = Long.getLong("property.seed");

    /** What must hold for every seed. */
    public interface Property {
        void check(SplittableRandom random) throws Exception;
    }

    private Seeds() {}

    public static void forAll(int count, Property property) {
        long first = ONLY == null ? 0 : ONLY;
        for (long seed = first; seed < first + (ONLY == null ? count : 1); seed++) {
            try {
                property.check(new SplittableRandom(seed));
            } catch (AssertionError | Exception e) {
                throw new AssertionError("Failed with -Dproperty.seed=" + seed + ": " + e.getMessage(), e);
            }
        }
    }
}
