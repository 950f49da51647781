package io.nettysmc.agent;

import io.nettysmc.agent.emulation.Engine;
import io.nettysmc.agent.emulation.Messages;
import io.nettysmc.engine.linux.DaemonThreads;
import io.nettysmc.engine.monitor.Meter;
import io.nettysmc.engine.status.Log;
import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Puts the meters in the global registry of each Micrometer that the program loads. It changes no class. Micrometer is
 * the program's, in a loader that the agent's classes cannot see, so it is called by reflection.
 */
final class GlobalMeters implements ClassFileTransformer {
    private static final String PACKAGE = "io.micrometer.core.instrument.";
    private static final String GLOBAL = "io/micrometer/core/instrument/Metrics";

    /** Time for the program to give the registry its filters and common tags, which reach only later meters. */
    private static final long DELAY_NANOS = TimeUnit.SECONDS.toNanos(1);

    @Override
    public byte @Nullable [] transform(
            @Nullable ClassLoader loader,
            @Nullable String name,
            @Nullable Class<?> redefined,
            ProtectionDomain domain,
            byte[] bytes) {
        if (redefined == null && loader != null && GLOBAL.equals(name)) {
            new DaemonThreads("smc-agent-meters").newThread(() -> bind(loader)).start();
        }
        return null;
    }

    private static void bind(ClassLoader loader) {
        LockSupport.parkNanos(DELAY_NANOS);
        // The channel's meters have the same names, and a registry keeps only the first of each.
        if (loader.getResource("io/nettysmc/metrics/SmcMetrics.class") != null) {
            return;
        }
        Thread.currentThread().setContextClassLoader(loader);
        try {
            Object registry = Class.forName(PACKAGE + "Metrics", true, loader)
                    .getField("globalRegistry")
                    .get(null);
            Class<?> registryType = loader.loadClass(PACKAGE + "MeterRegistry");
            for (Meter meter : Engine.meters()) {
                Object builder = newBuilder(meter, loader);
                call(builder, "description", String.class, meter.description());
                call(builder, "tags", String[].class, meter.tag().toArray(String[]::new));
                if (meter.unit() != null) {
                    call(builder, "baseUnit", String.class, meter.unit());
                }
                call(builder, "register", registryType, registry);
            }
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            Messages.say("the meters are not in Micrometer's global registry: " + Log.describe(e));
        }
    }

    /** Micrometer refers only weakly to the object that it measures, so the functions hold the meter instead. */
    private static Object newBuilder(Meter meter, ClassLoader loader) throws ReflectiveOperationException {
        Object lasting = GlobalMeters.class;
        if (meter.type() == Meter.Type.TIMER) {
            ToLongFunction<Object> count = any -> meter.read();
            ToDoubleFunction<Object> nanos = any -> meter.readNanos();
            return loader.loadClass(PACKAGE + "FunctionTimer")
                    .getMethod(
                            "builder",
                            String.class,
                            Object.class,
                            ToLongFunction.class,
                            ToDoubleFunction.class,
                            TimeUnit.class)
                    .invoke(null, meter.name(), lasting, count, nanos, TimeUnit.NANOSECONDS);
        }
        ToDoubleFunction<Object> value = any -> meter.read();
        return loader.loadClass(PACKAGE + (meter.type() == Meter.Type.GAUGE ? "Gauge" : "FunctionCounter"))
                .getMethod("builder", String.class, Object.class, ToDoubleFunction.class)
                .invoke(null, meter.name(), lasting, value);
    }

    private static void call(Object builder, String method, Class<?> type, Object argument)
            throws ReflectiveOperationException {
        builder.getClass().getMethod(method, type).invoke(builder, argument);
    }
}
