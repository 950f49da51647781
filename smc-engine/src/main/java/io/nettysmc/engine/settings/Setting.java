package io.nettysmc.engine.settings;

import static java.util.Objects.requireNonNull;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One of the {@link Settings}.
 *
 * @param <T> the type of its value
 */
public final class Setting<T> {
    /** What a value applies to. */
    public enum Scope {
        CHANNEL,
        GROUP,
        PROCESS,
        AGENT
    }

    public final String name;
    public final Scope scope;
    public final String sentence;

    /** Null if it is unset by default. */
    final @Nullable T byDefault;

    private final Format<T> format;

    Setting(String name, Scope scope, Format<T> format, @Nullable T byDefault, String sentence) {
        this.name = name;
        this.scope = scope;
        this.format = format;
        this.byDefault = byDefault;
        this.sentence = sentence;
    }

    /** A name without what people vary: case, and the marks between its words. */
    static String fold(String name) {
        return name.replace("_", "").replace("-", "").replace(" ", "").toLowerCase(Locale.ROOT);
    }

    /** Its name as a channel option, which also ends that of its environment variable. */
    public String constantName() {
        return name.replaceAll("([A-Z])", "_$1").toUpperCase(Locale.ROOT);
    }

    /** The valid texts, as a phrase. */
    public String expected() {
        return format.expected();
    }

    /** The default of a setting that has one. */
    public T defaultValue() {
        return requireNonNull(byDefault);
    }

    /** Returns {@code value}, or throws {@link IllegalArgumentException} with the range. */
    public T check(T value) {
        if (!format.admits().test(requireNonNull(value, name))) {
            throw refusal(scope == Scope.CHANNEL ? constantName() : name, value, format.range(), null);
        }
        return value;
    }

    /** Reads what was given under the name {@code origin}, or throws {@link IllegalArgumentException}. */
    public T parse(String origin, String text) {
        T value;
        try {
            value = format.parser().apply(text.strip());
        } catch (IllegalArgumentException e) {
            throw refusal(origin, text, expected(), e);
        }
        if (!format.admits().test(value)) {
            throw refusal(origin, text, expected(), null);
        }
        return value;
    }

    private static IllegalArgumentException refusal(
            String origin, Object given, String expected, @Nullable Throwable cause) {
        return new IllegalArgumentException(origin + ": " + given + " (expected: " + expected + ')', cause);
    }

    String show(T value) {
        return format.writer().apply(value);
    }

    @Override
    public String toString() {
        return name;
    }
}
