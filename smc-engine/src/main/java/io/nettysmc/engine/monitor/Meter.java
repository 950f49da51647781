package io.nettysmc.engine.monitor;

import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One series of measurements, for Micrometer, Prometheus and JMX alike.
 *
 * @param name as Micrometer has it
 * @param unit {@code bytes}, or null
 * @param tag a key and its value, or nothing
 * @param value of a timer, its count
 * @param nanos of a timer, its total time
 */
public record Meter(
        Type type,
        String name,
        @Nullable String unit,
        String description,
        List<String> tag,
        LongSupplier value,
        LongSupplier nanos) {
    static final String PREFIX = "netty.smc.";

    /** Only a gauge ever goes down. */
    public enum Type {
        COUNTER,
        GAUGE,
        TIMER
    }

    static Meter of(Type type, String name, String description, LongSupplier value) {
        return new Meter(type, PREFIX + name, null, description, List.of(), value, () -> 0);
    }

    public long read() {
        return value.getAsLong();
    }

    public long readNanos() {
        return nanos.getAsLong();
    }

    Meter inBytes() {
        return new Meter(type, name, "bytes", description, tag, value, nanos);
    }

    Meter tagged(String key, String text) {
        return new Meter(type, name, unit, description, List.of(key, text), value, nanos);
    }

    Meter lasting(LongSupplier totalNanos) {
        return new Meter(type, name, unit, description, tag, value, totalNanos);
    }
}
