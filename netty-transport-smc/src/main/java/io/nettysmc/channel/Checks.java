package io.nettysmc.channel;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;

/** Refuses bad settings, naming the allowed range. */
final class Checks {
    private Checks() {}

    static long inRange(String name, long value, long min, long max) {
        if (value < min || value > max) {
            throw new IllegalArgumentException(name + ": " + value + " (expected: " + min + " to " + max + ')');
        }
        return value;
    }

    static int inRange(String name, int value, int min, int max) {
        return (int) inRange(name, (long) value, min, max);
    }

    static Duration inRange(String name, Duration value, Duration min, Duration max) {
        if (requireNonNull(value, name).compareTo(min) < 0 || value.compareTo(max) > 0) {
            throw new IllegalArgumentException(name + ": " + value + " (expected: " + min + " to " + max + ')');
        }
        return value;
    }

    /** The constant that {@code text} names, in any case and with hyphens for underscores. */
    static <E extends Enum<E>> E oneOf(String name, String text, List<E> allowed) {
        for (E constant : allowed) {
            if (constant.name().equalsIgnoreCase(text.strip().replace('-', '_'))) {
                return constant;
            }
        }
        throw new IllegalArgumentException(name + ": " + text + " (expected one of: " + allowed + ')');
    }
}
