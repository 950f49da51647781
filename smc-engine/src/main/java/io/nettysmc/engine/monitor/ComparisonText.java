package io.nettysmc.engine.monitor;

import io.nettysmc.engine.monitor.Comparison.Sample;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** The outcome of a {@link Comparison}. The turns of the two sides are paired in their order. */
final class ComparisonText {
    static final int NUM_PAIRS = 5;

    /** Student's t for a 95% interval, from {@link #NUM_PAIRS} values. */
    private static final double T = 2.776;

    private static final MathContext DIGITS = new MathContext(3);

    /** A mean, and half the width of its 95% interval. */
    private record Estimate(double mean, double margin) {
        static Estimate of(DoubleStream turns) {
            double[] values = turns.toArray();
            double mean = DoubleStream.of(values).average().orElseThrow();
            double squares = DoubleStream.of(values)
                    .map(value -> (value - mean) * (value - mean))
                    .sum();
            return new Estimate(mean, T * Math.sqrt(squares / (values.length - 1) / values.length));
        }

        @Override
        public String toString() {
            return show(mean) + " +- " + show(margin);
        }
    }

    private final List<Sample> onTcp;
    private final List<Sample> onFabric;

    private ComparisonText(List<Sample> onTcp, List<Sample> onFabric) {
        this.onTcp = onTcp;
        this.onFabric = onFabric;
    }

    static String of(List<Sample> onTcp, List<Sample> onFabric) {
        ComparisonText text = new ComparisonText(onTcp, onFabric);
        return NUM_PAIRS + " turns each way, with 95% intervals\n\n"
                + Table.of(List.of(
                        List.of("", "FABRICS OFF", "FABRICS ON", "CHANGE"),
                        text.row("CPU ms for each MB", turn -> 1e9 * turn.cpuSeconds() / turn.bytes()),
                        text.row("Messages sent a second", turn -> turn.messages() / turn.seconds()),
                        text.row("MB a second", turn -> turn.bytes() / 1e6 / turn.seconds())))
                + "\nBytes on a fabric: " + shareOnFabric(onTcp) + " while off, " + shareOnFabric(onFabric)
                + " while on. The CPU is all of this process's, and none of its peers'.";
    }

    private List<String> row(String name, ToDoubleFunction<Sample> figure) {
        Estimate off = Estimate.of(onTcp.stream().mapToDouble(figure));
        Estimate on = Estimate.of(onFabric.stream().mapToDouble(figure));
        Estimate change = Estimate.of(IntStream.range(0, NUM_PAIRS)
                .mapToDouble(pair -> figure.applyAsDouble(onFabric.get(pair)) - figure.applyAsDouble(onTcp.get(pair))));
        String verdict = Math.abs(change.mean) <= change.margin || off.mean == 0
                ? "within the noise"
                : String.format(
                        Locale.ROOT, "%+.0f%% +- %.0f%%", 100 * change.mean / off.mean, 100 * change.margin / off.mean);
        return List.of(name, off.toString(), on.toString(), verdict);
    }

    private static String shareOnFabric(List<Sample> turns) {
        double share = turns.stream().mapToDouble(Sample::fabricBytes).sum()
                / turns.stream().mapToDouble(Sample::bytes).sum();
        return Math.round(100 * share) + "%";
    }

    private static String show(double value) {
        return BigDecimal.valueOf(value).round(DIGITS).stripTrailingZeros().toPlainString();
    }
}
