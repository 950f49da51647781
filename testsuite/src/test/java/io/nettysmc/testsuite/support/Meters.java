package io.nettysmc.testsuite.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.nettysmc.metrics.SmcMetrics;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The transport's meters, relative to their values when this was made. A meter goes by its name without {@code
 * netty.smc.}, followed by its tag if it has one: {@code flushes}, or {@code sent path=tcp}.
 */
public final class Meters {
    private static final String PREFIX = "netty.smc.";

    private final Map<String, Meter> meters = new TreeMap<>();
    private final Map<String, Long> start = new HashMap<>();

    public Meters() {
        MeterRegistry registry = new SimpleMeterRegistry();
        new SmcMetrics().bindTo(registry);
        registry.forEachMeter(meter -> meters.put(nameOf(meter.getId()), meter));
        mark();
    }

    private static String nameOf(Meter.Id id) {
        assertThat(id.getName()).startsWith(PREFIX);
        StringBuilder name = new StringBuilder(id.getName().substring(PREFIX.length()));
        for (Tag tag : id.getTags()) {
            name.append(' ').append(tag.getKey()).append('=').append(tag.getValue());
        }
        return name.toString();
    }

    public Set<String> names() {
        return meters.keySet();
    }

    public Meter get(String name) {
        assertThat(meters).containsKey(name);
        return meters.get(name);
    }

    /** Starts again from now. */
    public void mark() {
        names().forEach(name -> start.put(name, valueOf(name)));
    }

    /** Adds all that {@code peer} has counted so far. */
    public void include(Peer peer) {
        Map<String, Long> theirs = peer.get(node -> new Meters().start);
        theirs.forEach((name, value) -> start.merge(name, -value, Long::sum));
    }

    public long grown(String name) {
        return valueOf(name) - start.get(name);
    }

    private long valueOf(String name) {
        return (long) get(name).measure().iterator().next().getValue();
    }
}
