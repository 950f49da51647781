package io.nettysmc.testsuite.metrics;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.nettysmc.metrics.SmcMetrics;
import java.util.HashMap;
import java.util.Map;

/** The transport's meters, relative to their values when this was made. */
final class Meters {
    final MeterRegistry registry = new SimpleMeterRegistry();

    private final Map<Meter.Id, Double> start = new HashMap<>();

    Meters() {
        new SmcMetrics().bindTo(registry);
        mark();
    }

    /** Starts again from now. */
    void mark() {
        registry.forEachMeter(meter -> start.put(meter.getId(), valueOf(meter)));
    }

    long grown(String name, String... tags) {
        Meter meter = registry.get("netty.smc." + name).tags(tags).meter();
        return (long) (valueOf(meter) - start.get(meter.getId()));
    }

    private static double valueOf(Meter meter) {
        return meter.measure().iterator().next().getValue();
    }
}
