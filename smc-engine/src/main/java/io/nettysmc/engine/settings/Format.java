package io.nettysmc.engine.settings;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The values of a setting, and how people write them.
 *
 * @param parser reads text with no space around it, or throws {@link IllegalArgumentException}; it checks no range
 * @param expected the valid texts, as a phrase
 * @param range the valid values, as code would write them
 */
record Format<T>(
        Function<String, T> parser, Function<T, String> writer, String expected, Predicate<T> admits, String range) {
    static final Format<Boolean> FLAG = any(Format::parseFlag, String::valueOf, "true or false");

    /** A folder, which need not exist yet. */
    static final Format<Path> DIRECTORY = any(Path::of, String::valueOf, "a path");

    static final Format<PortSelector> PORT = any(PortSelector::parse, String::valueOf, PortSelector.FORMS);

    static final Format<List<Prefix>> PREFIXES = any(
            text -> split(text).map(Prefix::parse).toList(),
            prefixes -> join(prefixes.stream()),
            "address/length, such as 10.1.0.0/16, or several with commas");

    static final Format<List<Prefix>> PEERS = any(
            text -> split(text).map(Prefix::parseWithOptionalLength).toList(),
            prefixes -> join(prefixes.stream()),
            "addresses or subnets with commas, such as 127.0.0.1,10.1.0.0/16");

    static final Format<List<PortRange>> PORTS = any(
            text -> split(text).map(PortRange::parse).toList(),
            ranges -> join(ranges.stream()),
            "ports or ranges with commas, such as 8080,9090-9099");

    /** It stays a text, since to make a {@link Path} fixes the program's choice of a file system. */
    static final Format<String> FILE = any(text -> text, text -> text, "a path");

    static final Format<Integer> MILLIS = any(
                    Format::parseMillis, String::valueOf, "1 or more milliseconds, or a time such as 5s")
            .within(millis -> millis > 0, "1 to " + Integer.MAX_VALUE);

    private static <T> Format<T> any(Function<String, T> parser, Function<T, String> writer, String expected) {
        return new Format<>(parser, writer, expected, value -> true, expected);
    }

    private Format<T> within(Predicate<T> test, String values) {
        return new Format<>(parser, writer, expected, test, values);
    }

    static Format<Integer> count(int least, int most) {
        return any(Integer::valueOf, String::valueOf, "a number from " + least + " to " + most)
                .within(value -> value >= least && value <= most, least + " to " + most);
    }

    /** A number of bytes. */
    static Format<Long> size(long least, long most, boolean powerOfTwo) {
        String bounds = most == Integer.MAX_VALUE
                ? "below 2 GiB"
                : "from " + Units.showSize(least) + " to " + Units.showSize(most);
        String expected = (powerOfTwo ? "a power of two " : "a size ") + bounds + ", such as 256k";
        return any(Units::parseSize, Units::showSize, expected)
                .within(
                        value -> value >= least && value <= most && (!powerOfTwo || Long.bitCount(value) == 1),
                        (powerOfTwo ? "a power of two from " : "") + least + " to " + most);
    }

    static Format<Duration> time(Duration least, Duration most) {
        String expected = "a time from " + Units.showTime(least) + " to " + Units.showTime(most) + ", with its unit";
        return any(Units::parseTime, Units::showTime, expected)
                .within(value -> value.compareTo(least) >= 0 && value.compareTo(most) <= 0, least + " to " + most);
    }

    /** A constant's name, in any case, and with hyphens or spaces for its underscores. */
    static <E extends Enum<E>> Format<E> oneOf(List<E> allowed) {
        return any(text -> parseName(text, allowed), Enum::name, "one of " + allowed);
    }

    /** Several such names. */
    static <E extends Enum<E>> Format<Set<E>> someOf(List<E> allowed) {
        return any(
                text -> split(text).map(name -> parseName(name, allowed)).collect(Collectors.toUnmodifiableSet()),
                values -> join(values.stream().sorted()),
                "some of " + allowed + ", with commas");
    }

    private static <E extends Enum<E>> E parseName(String text, List<E> allowed) {
        return allowed.stream()
                .filter(constant -> Setting.fold(constant.name()).equals(Setting.fold(text)))
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException(text));
    }

    private static Boolean parseFlag(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on", "1" -> true;
            case "false", "no", "off", "0" -> false;
            default -> throw new IllegalArgumentException(text);
        };
    }

    private static Integer parseMillis(String text) {
        return Integer.valueOf(
                text.matches("\\d+")
                        ? text
                        : Long.toString(Units.parseTime(text).toMillis()));
    }

    private static Stream<String> split(String text) {
        return Arrays.stream(text.split(",", -1));
    }

    private static String join(Stream<?> values) {
        return values.map(String::valueOf).collect(Collectors.joining(","));
    }
}
