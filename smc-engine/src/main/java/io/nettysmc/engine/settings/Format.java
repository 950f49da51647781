package io.nettysmc.engine.settings;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The values of a setting, and how people write them.
 *
 * @param <T> the type of a value
 */
interface Format<T> {
    /** Reads text with no space around it, or throws {@link IllegalArgumentException}. It checks no range. */
    T parse(String text);

    /** The valid texts, as a phrase. */
    String expected();

    default boolean admits(T value) {
        return true;
    }

    /** The valid values, as code would write them. */
    default String range() {
        return expected();
    }

    default String show(T value) {
        return String.valueOf(value);
    }

    /** A whole number. */
    record Count(int least, int most) implements Format<Integer> {
        @Override
        public Integer parse(String text) {
            return Integer.valueOf(text);
        }

        @Override
        public boolean admits(Integer value) {
            return value >= least && value <= most;
        }

        @Override
        public String range() {
            return least + " to " + most;
        }

        @Override
        public String expected() {
            return "a number from " + range();
        }
    }

    /** A number of bytes. */
    record Size(long least, long most, boolean powerOfTwo) implements Format<Long> {
        @Override
        public Long parse(String text) {
            return Units.parseSize(text);
        }

        @Override
        public boolean admits(Long value) {
            return value >= least && value <= most && (!powerOfTwo || Long.bitCount(value) == 1);
        }

        @Override
        public String range() {
            return (powerOfTwo ? "a power of two from " : "") + least + " to " + most;
        }

        @Override
        public String expected() {
            String bounds = most == Integer.MAX_VALUE ? "below 2 GiB" : "from " + show(least) + " to " + show(most);
            return (powerOfTwo ? "a power of two " : "a size ") + bounds + ", such as 256k";
        }

        @Override
        public String show(Long value) {
            return Units.showSize(value);
        }
    }

    /** A time, with its unit. */
    record Time(Duration least, Duration most) implements Format<Duration> {
        @Override
        public Duration parse(String text) {
            return Units.parseTime(text);
        }

        @Override
        public boolean admits(Duration value) {
            return value.compareTo(least) >= 0 && value.compareTo(most) <= 0;
        }

        @Override
        public String range() {
            return least + " to " + most;
        }

        @Override
        public String expected() {
            return "a time from " + show(least) + " to " + show(most) + ", with its unit";
        }

        @Override
        public String show(Duration value) {
            return Units.showTime(value);
        }
    }

    /** A positive number of milliseconds, or a time with its unit. */
    record Millis() implements Format<Integer> {
        @Override
        public Integer parse(String text) {
            return Integer.valueOf(
                    text.matches("\\d+")
                            ? text
                            : Long.toString(Units.parseTime(text).toMillis()));
        }

        @Override
        public boolean admits(Integer value) {
            return value > 0;
        }

        @Override
        public String range() {
            return "1 to " + Integer.MAX_VALUE;
        }

        @Override
        public String expected() {
            return "1 or more milliseconds, or a time such as 5s";
        }
    }

    /** Yes or no. */
    record Flag() implements Format<Boolean> {
        @Override
        public Boolean parse(String text) {
            return switch (text.toLowerCase(Locale.ROOT)) {
                case "true", "yes", "on", "1" -> true;
                case "false", "no", "off", "0" -> false;
                default -> throw new IllegalArgumentException(text);
            };
        }

        @Override
        public String expected() {
            return "true or false";
        }
    }

    /** A constant's name, in any case, and with hyphens or spaces for its underscores. */
    record OneOf<E extends Enum<E>>(List<E> allowed) implements Format<E> {
        @Override
        public E parse(String text) {
            for (E constant : allowed) {
                if (Setting.fold(constant.name()).equals(Setting.fold(text))) {
                    return constant;
                }
            }
            throw new IllegalArgumentException(text);
        }

        @Override
        public String expected() {
            return "one of " + allowed;
        }
    }

    /** Several such names, with commas. */
    record SomeOf<E extends Enum<E>>(List<E> allowed) implements Format<Set<E>> {
        @Override
        public Set<E> parse(String text) {
            return Arrays.stream(text.split(",", -1))
                    .map(new OneOf<>(allowed)::parse)
                    .collect(Collectors.toUnmodifiableSet());
        }

        @Override
        public String expected() {
            return "some of " + allowed + ", with commas";
        }

        @Override
        public String show(Set<E> value) {
            return value.stream().sorted().map(Enum::name).collect(Collectors.joining(","));
        }
    }

    /** A folder, which need not exist yet. */
    record Directory() implements Format<Path> {
        @Override
        public Path parse(String text) {
            return Path.of(text);
        }

        @Override
        public String expected() {
            return "a path";
        }
    }

    /** See {@link PortSelector}. */
    record Port() implements Format<PortSelector> {
        @Override
        public PortSelector parse(String text) {
            return PortSelector.parse(text);
        }

        @Override
        public String expected() {
            return PortSelector.FORMS;
        }
    }

    /** Ranges of IP addresses, with commas. */
    record Prefixes() implements Format<List<Prefix>> {
        @Override
        public List<Prefix> parse(String text) {
            return Arrays.stream(text.split(",", -1)).map(Prefix::parse).toList();
        }

        @Override
        public String expected() {
            return "address/length, such as 10.1.0.0/16, or several with commas";
        }

        @Override
        public String show(List<Prefix> value) {
            return value.stream().map(Prefix::toString).collect(Collectors.joining(","));
        }
    }
}
