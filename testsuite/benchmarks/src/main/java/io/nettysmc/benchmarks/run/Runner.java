package io.nettysmc.benchmarks.run;

import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.plan.Workload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/**
 * Measures one workload. All of its cases are alive together and take turns, so that they meet the same noise. A case
 * that fails drops out, and the others go on.
 */
public final class Runner {
    private static final long WARM_UP_ROUND_NANOS = TimeUnit.MILLISECONDS.toNanos(300);
    private static final long UPGRADE_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(80);
    /** The compilers have settled once they work for less than this share of several rounds in a row. */
    private static final double QUIET_SHARE = 0.1;

    private static final int QUIET_ROUNDS = 3;
    /** A light load needs more time to make its code hot. */
    private static final int PACED_WARM_UP_FACTOR = 3;

    private static final int STOCK_WARM_UP_FACTOR = 5;

    private final Settings settings;
    private final Workload workload;
    private final Runnable progress;
    private final List<Measurement> measurements;
    /** The first of those that share each pair of JVMs. */
    private final List<Measurement> firsts;

    private final Map<String, Pair> pairs = new HashMap<>();

    private final BusyProcesses busyProcesses = new BusyProcesses();

    private interface Action {
        void apply(Measurement measurement, Pair pair) throws IOException, InterruptedException;
    }

    /** It runs {@code progress} at each step. */
    public Runner(Settings settings, Workload workload, Runnable progress) {
        this.settings = settings;
        this.workload = workload;
        this.progress = progress;
        measurements = workload.cases().stream().map(Measurement::new).toList();
        firsts = measurements.stream()
                .filter(each -> sharersWith(each).get(0) == each)
                .toList();
    }

    /** Returns a measurement for each case, in the workload's order. */
    public List<Measurement> run() throws InterruptedException {
        for (int fork = 0; fork < settings.forks(); fork++) {
            try {
                start();
                warmUp();
                if (workload.host() == Workload.Host.BUSY) {
                    // Only now, since the compilers would take too long beside them. Other code becomes hot then.
                    busyProcesses.startOnEachProcessor();
                    warmUp();
                }
                measure();
            } finally {
                busyProcesses.stop();
                pairs.values().forEach(Pair::close);
                pairs.clear();
            }
        }
        return measurements;
    }

    private void start() throws InterruptedException {
        progress.run();
        for (Measurement measurement : firsts) {
            try {
                if (measurement.failure() == null) {
                    pairs.put(measurement.subject().jvms(), new Pair(settings, workload, measurement.subject()));
                }
            } catch (IOException e) {
                fail(measurement, e);
            }
        }
        forEach(firsts, (measurement, pair) -> {
            progress.run();
            pair.connect(measurement.subject());
        });
    }

    private void warmUp() throws InterruptedException {
        forEach(firsts, (measurement, pair) -> {
            progress.run();
            warmUp(sharersWith(measurement), pair);
        });
        if (workload.cases().get(0).scenario().pattern().isPaced()) {
            // Sleeping and waking is other code than the busy path. Loads this light can run side by side.
            progress.run();
            long nanos = PACED_WARM_UP_FACTOR * settings.warmUpNanos();
            forEach(measurements, (measurement, pair) -> pair.beginRound(measurement.subject(), nanos, true));
            forEach(measurements, (measurement, pair) -> pair.endRound(nanos));
        }
    }

    /** Cases that share the pair take turns, so that its code is compiled for all of them. */
    private void warmUp(List<Measurement> sharers, Pair pair) throws IOException, InterruptedException {
        String path = expectedPath(sharers.get(0));
        sharers.forEach(measurement -> measurement.warmUpRates().clear());
        long nanos = Math.min(WARM_UP_ROUND_NANOS, settings.warmUpNanos());
        Scenario scenario = workload.cases().get(0).scenario();
        int factor = scenario.stock() != null
                ? STOCK_WARM_UP_FACTOR
                : scenario.pattern().warmUpFactor();
        long start = System.nanoTime();
        int quiet = 0;
        int rounds = 0;
        Sample sample;
        do {
            Measurement measurement = sharers.get(rounds++ % sharers.size());
            sample = pair.round(measurement.subject(), nanos, false);
            measurement.warmUpRates().add(sample.rate());
            quiet = sample.usage().compileMillis() * 1e6 < QUIET_SHARE * nanos ? quiet + 1 : 0;
        } while (sample.isOn(path)
                ? quiet < factor * QUIET_ROUNDS && System.nanoTime() - start < factor * settings.warmUpNanos()
                : System.nanoTime() - start < UPGRADE_PATIENCE_NANOS);
    }

    private void measure() throws InterruptedException {
        List<Measurement> order = new ArrayList<>(measurements);
        for (int repeat = 1; repeat <= settings.repeats(); repeat++) {
            progress.run();
            forEach(order, (measurement, pair) -> {
                Sample sample = pair.round(measurement.subject(), settings.roundNanos(), true);
                sample.checkPath(expectedPath(measurement));
                measurement.samples().add(sample);
            });
            // No case always goes first.
            Collections.rotate(order, 1);
        }
        forEach(measurements, (measurement, pair) -> {
            Scenario scenario = measurement.subject().scenario();
            if (!scenario.pattern().fillsRings()) {
                Sample.checkFabricCarriedMost(measurement.samples(), expectedPath(measurement));
            }
        });
    }

    private String expectedPath(Measurement measurement) {
        return measurement.subject().expectedPath(settings.fabric());
    }

    private void forEach(List<Measurement> order, Action action) throws InterruptedException {
        for (Measurement measurement : order) {
            Pair pair = pairs.get(measurement.subject().jvms());
            if (pair != null) {
                try {
                    action.apply(measurement, pair);
                } catch (IOException e) {
                    fail(measurement, e);
                    pairs.remove(measurement.subject().jvms());
                    pair.close();
                }
            }
        }
    }

    /** All that share a measurement's JVMs, itself included. */
    private List<Measurement> sharersWith(Measurement measurement) {
        String jvms = measurement.subject().jvms();
        return measurements.stream()
                .filter(each -> each.subject().jvms().equals(jvms))
                .toList();
    }

    private void fail(Measurement measurement, IOException failure) {
        String reason = Objects.requireNonNullElse(failure.getMessage(), failure.toString());
        sharersWith(measurement).forEach(each -> each.fail(reason));
    }
}
