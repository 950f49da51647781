package io.nettysmc.engine.settings;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sizes and times as people write them. The parsers throw {@link IllegalArgumentException}. */
public final class Units {
    private static final String NUMBER = "(\\d+(?:\\.\\d+)?)\\s*";

    /** {@code k}, {@code KB} and {@code KiB} are all 1,024. */
    private static final Pattern SIZE = Pattern.compile(NUMBER + "(?:([kmgt])i?)?b?");

    private static final Pattern TIME = Pattern.compile(NUMBER + "(\\p{L}+)");
    private static final List<String> SIZE_UNITS = List.of("", " KiB", " MiB", " GiB", " TiB");
    private static final List<String> TIME_UNITS = List.of("ns", "us", "ms", "s", "min", "h", "d");

    /** Each unit of time, in nanoseconds. */
    private static final long[] NANOS = {
        1, 1000, 1_000_000, 1_000_000_000, 60_000_000_000L, 3_600_000_000_000L, 86_400_000_000_000L
    };

    private Units() {}

    static long parseSize(String text) {
        Matcher parts = match(SIZE, text);
        return times(parts.group(1), parts.group(2) == null ? 1 : 1024L << (10 * "kmgt".indexOf(parts.group(2))));
    }

    public static Duration parseTime(String text) {
        if (text.equals("0")) {
            return Duration.ZERO;
        }
        Matcher parts = match(TIME, text);
        int unit = TIME_UNITS.indexOf(
                switch (parts.group(2)) {
                    case "\u00b5s", "\u03bcs" -> "us";
                    case "sec" -> "s";
                    case "m" -> "min";
                    default -> parts.group(2);
                });
        if (unit < 0) {
            throw new IllegalArgumentException(text);
        }
        return Duration.ofNanos(times(parts.group(1), NANOS[unit]));
    }

    private static Matcher match(Pattern pattern, String text) {
        Matcher parts = pattern.matcher(text.toLowerCase(Locale.ROOT));
        if (!parts.matches()) {
            throw new IllegalArgumentException(text);
        }
        return parts;
    }

    private static long times(String number, long unit) {
        return Long.parseLong(new BigDecimal(number)
                .multiply(BigDecimal.valueOf(unit))
                .toBigInteger()
                .toString());
    }

    /** In the largest unit that keeps it exact. */
    static String showSize(long bytes) {
        int unit = bytes == 0 ? 0 : Math.min(Long.numberOfTrailingZeros(bytes) / 10, SIZE_UNITS.size() - 1);
        return (bytes >> (10 * unit)) + SIZE_UNITS.get(unit);
    }

    /** In the largest unit that keeps it exact. */
    static String showTime(Duration time) {
        int unit = NANOS.length - 1;
        while (time.toNanos() % NANOS[unit] != 0) {
            unit--;
        }
        return time.isZero() ? "0" : time.toNanos() / NANOS[unit] + " " + TIME_UNITS.get(unit);
    }
}
