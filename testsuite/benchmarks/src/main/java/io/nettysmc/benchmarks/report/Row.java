package io.nettysmc.benchmarks.report;

import io.nettysmc.benchmarks.load.Round;
import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Transport;
import io.nettysmc.benchmarks.plan.Metric;
import io.nettysmc.benchmarks.run.Measurement;
import io.nettysmc.benchmarks.run.Sample;
import io.nettysmc.benchmarks.worker.KernelSmc;
import io.nettysmc.benchmarks.worker.Protocol;
import io.nettysmc.benchmarks.worker.Usage;
import io.nettysmc.engine.status.Counter;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * The figures of one case. What is counted for each operation is the sum of both ends.
 *
 * @param rounds the operations a second of each round, in order
 * @param latencyNanos over all rounds, unless the traffic is one way
 * @param tcpShare the share of SMC's bytes that went by TCP, if SMC took part
 * @param compileShare the JIT compilers' time, as a share of the time measured
 */
record Row(
        String label,
        Transport transport,
        Scenario scenario,
        String path,
        Spread operationsPerSecond,
        List<Double> rounds,
        List<Double> warmUpRounds,
        double operations,
        @Nullable Latency latencyNanos,
        Spread cpuNanosPerOperation,
        double allocatedBytesPerOperation,
        @Nullable Double tcpShare,
        double compileShare,
        int upgradedIdleConnections,
        int descriptors,
        Map<String, Double> countersPerOperation) {

    record Latency(long p50, long p90, long p99, long p999, long max) {
        static Latency of(Histogram histogram) {
            return new Latency(
                    histogram.getValueAtPercentile(50),
                    histogram.getValueAtPercentile(90),
                    histogram.getValueAtPercentile(99),
                    histogram.getValueAtPercentile(99.9),
                    histogram.getMaxValue());
        }
    }

    static Row of(Measurement measurement) {
        List<Sample> samples = measurement.samples();
        Histogram latencies = Round.newHistogram();
        Usage usage = Usage.NONE;
        double operations = 0;
        double nanos = 0;
        for (Sample sample : samples) {
            latencies.add(Protocol.unpack(sample.client().latencies()));
            usage = usage.plus(sample.usage());
            operations += sample.client().operations();
            nanos += sample.client().nanos();
        }
        Map<String, Double> counters = new TreeMap<>();
        for (Map.Entry<String, Long> counter : usage.counters().entrySet()) {
            counters.put(counter.getKey(), counter.getValue() / operations);
        }
        double tcpShare = Sample.tcpShare(usage);
        Protocol.Outcome last = samples.get(samples.size() - 1).client();
        return new Row(
                measurement.subject().label(),
                measurement.subject().transport(),
                measurement.subject().scenario(),
                String.join("+", last.paths()),
                Spread.of(samples.stream().mapToDouble(Sample::rate)),
                samples.stream().map(Sample::rate).toList(),
                measurement.warmUpRates(),
                operations,
                latencies.getTotalCount() == 0 ? null : Latency.of(latencies),
                Spread.of(samples.stream()
                        .mapToDouble(sample -> (double) sample.usage().cpuNanos()
                                / sample.client().operations())),
                usage.allocatedBytes() / operations,
                Double.isNaN(tcpShare) ? null : tcpShare,
                usage.compileMillis() * 1e6 / nanos,
                last.upgradedIdleConnections(),
                last.descriptors(),
                counters);
    }

    double value(Metric metric) {
        return switch (metric) {
            case RATE, WORST_ROUND -> operationsPerSecond.median();
            case EXCESS_TIME -> 1 / operationsPerSecond.median();
            case P50 -> latencyNanos == null ? Double.NaN : latencyNanos.p50();
            case P99 -> latencyNanos == null ? Double.NaN : latencyNanos.p99();
            case CPU -> cpuNanosPerOperation.median();
            case OPERATIONS_PER_CDC -> 1 / count(Counter.RDMA_CDCS);
            case REQUESTS_PER_MESSAGE -> value(Metric.WORK_REQUESTS) / 2;
            case HEAP -> allocatedBytesPerOperation;
            case WORK_REQUESTS ->
                count(Counter.RDMA_POSTS)
                        + count(Counter.RDMA_WRITES)
                        + countersPerOperation.getOrDefault(KernelSmc.WORK_REQUESTS, 0.0);
            case WINDOW_UPDATES -> count(Counter.WINDOW_UPDATES);
            case SLEEPS_AND_DOORBELLS -> count(Counter.SLEEPS) + count(Counter.DOORBELLS);
            case FABRIC_SHARE -> tcpShare == null ? Double.NaN : 1 - tcpShare;
            // Both ends count each upgrade.
            case UPGRADES_PER_ACTIVATION ->
                count(Counter.UPGRADES) * operations / 2 / rounds.size() / scenario.turnover();
            case DESCRIPTORS -> descriptors;
            case ADDED_SECONDS -> value(Metric.P50) / 1e9;
        };
    }

    private double count(Counter counter) {
        return countersPerOperation.getOrDefault(counter.name(), 0.0);
    }

    /** A rate in this row's natural unit: bytes for large messages, and otherwise operations. */
    String formatRate(double rate) {
        return scenario.size() >= 4096 ? Units.count(rate * scenario.size()) + "B/s" : Units.count(rate) + "/s";
    }
}
