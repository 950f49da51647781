package io.nettysmc.engine.settings;

import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The system properties {@code io.nettysmc.*}. */
public final class SystemProperties {
    /** In pieces, since a build that relocates Netty would rewrite the whole, as it does a package's name. */
    private static final String PREFIX = String.join(".", "io", "nettysmc", "");

    private static final Pattern SIZE = Pattern.compile("(?i)(\\d{1,10})\\s*(?:([km])i?)?b?");
    private static final Pattern TIME = Pattern.compile("(?i)(\\d{1,9})\\s*(us|\\u00b5s|ms|s)");

    private SystemProperties() {}

    private static String fullName(String name) {
        return PREFIX + name;
    }

    public static @Nullable String get(String name) {
        return System.getProperty(fullName(name));
    }

    /** Null if it is not set, or is blank. */
    public static @Nullable Path sharedDirectory() {
        String text = get("sharedDirectory");
        return text == null || text.isBlank() ? null : Path.of(text.strip());
    }

    /** The constant that {@code text} names, in any case and with hyphens for underscores. */
    static <E extends Enum<E>> E oneOf(String name, String text, List<E> allowed) {
        for (E constant : allowed) {
            if (constant.name().equalsIgnoreCase(text.strip().replace('-', '_'))) {
                return constant;
            }
        }
        throw new IllegalArgumentException(fullName(name) + ": " + text + " (expected one of: " + allowed + ')');
    }

    /** A number from 0 to {@code most}. */
    static int number(String name, int byDefault, int most) {
        String text = get(name);
        if (text == null) {
            return byDefault;
        }
        if (!text.strip().matches("\\d{1,9}") || Integer.parseInt(text.strip()) > most) {
            throw new IllegalArgumentException(
                    fullName(name) + ": " + text + " (expected a number from 0 to " + most + ')');
        }
        return Integer.parseInt(text.strip());
    }

    /** A time with its unit. */
    static Duration duration(String name, Duration byDefault, Duration least, Duration most) {
        String text = get(name);
        if (text == null) {
            return byDefault;
        }
        Matcher parts = TIME.matcher(text.strip());
        Duration time = parts.matches() ? Duration.of(Long.parseLong(parts.group(1)), unit(parts.group(2))) : null;
        if (time == null || time.compareTo(least) < 0 || time.compareTo(most) > 0) {
            throw new IllegalArgumentException(fullName(name) + ": " + text + " (expected a time from "
                    + least.toMillis() + " ms to " + most.toSeconds() + " s, with its unit: us, ms or s)");
        }
        return time;
    }

    private static ChronoUnit unit(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "s" -> ChronoUnit.SECONDS;
            case "ms" -> ChronoUnit.MILLIS;
            default -> ChronoUnit.MICROS;
        };
    }

    /** A number of bytes, which may have a unit: {@code k}, {@code KB} and {@code KiB} are all 1,024. */
    static int bytes(String name, String text) {
        Matcher size = SIZE.matcher(text.strip());
        long bytes = size.matches()
                ? Long.parseLong(size.group(1))
                        << (size.group(2) == null ? 0 : size.group(2).equalsIgnoreCase("k") ? 10 : 20)
                : Long.MAX_VALUE;
        if (bytes > Integer.MAX_VALUE) {
            throw new IllegalArgumentException(
                    fullName(name) + ": " + text + " (expected a size below 2 GiB, such as 0, 4096, 256k or 1 MiB)");
        }
        return (int) bytes;
    }
}
