package io.nettysmc.metrics;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.nettysmc.engine.ProcessState;
import io.nettysmc.engine.monitor.Meter;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * The meters {@code netty.smc.*}, summed over all SMC event loops of this process: {@code new
 * SmcMetrics().bindTo(registry)}. They read counts that the loops keep anyway, and so add nothing to the data path.
 */
public final class SmcMetrics implements MeterBinder {
    /** Micrometer refers to each only weakly. */
    private static final List<Meter> METERS = ProcessState.CURRENT.monitor.meters();

    /** Creates the binder. Its meters do not need it to stay reachable. */
    public SmcMetrics() {}

    @Override
    public void bindTo(MeterRegistry registry) {
        METERS.forEach(meter -> register(meter, registry));
    }

    private static Object register(Meter meter, MeterRegistry registry) {
        String[] tag = meter.tag().toArray(String[]::new);
        return switch (meter.type()) {
            case COUNTER ->
                FunctionCounter.builder(meter.name(), meter, Meter::read)
                        .description(meter.description())
                        .baseUnit(meter.unit())
                        .tags(tag)
                        .register(registry);
            case GAUGE ->
                Gauge.builder(meter.name(), meter, Meter::read)
                        .description(meter.description())
                        .baseUnit(meter.unit())
                        .tags(tag)
                        .register(registry);
            case TIMER ->
                FunctionTimer.builder(meter.name(), meter, Meter::read, Meter::readNanos, TimeUnit.NANOSECONDS)
                        .description(meter.description())
                        .register(registry);
        };
    }
}
