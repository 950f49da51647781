package io.nettysmc.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Transport;
import io.nettysmc.benchmarks.plan.Metric;
import io.nettysmc.benchmarks.plan.Target;
import io.nettysmc.benchmarks.report.Verdict.Status;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class VerdictTest {
    private static final List<Row> ROWS = List.of(row("ours", 100, 30), row("slow", 10, 20), row("fast", 50, 60));

    @Test
    void aRateIsComparedWithTheHighest() {
        assertThat(judge(Metric.RATE, 2, "slow", "fast"))
                .isEqualTo(new Verdict("target", Metric.RATE, 2, 2.0, "ours / fast", Status.MET));
        assertThat(judge(Metric.RATE, 2.1, "slow", "fast").status()).isEqualTo(Status.MISSED);
    }

    @Test
    void aCostIsComparedWithTheLowest() {
        assertThat(judge(Metric.CPU, 1.2, "slow", "fast"))
                .isEqualTo(new Verdict("target", Metric.CPU, 1.2, 1.5, "ours / slow", Status.MISSED));
        assertThat(judge(Metric.CPU, 1.5, "slow", "fast").status()).isEqualTo(Status.MET);
    }

    @Test
    void aBoundWithNoReferenceIsOnTheMetricItself() {
        assertThat(judge(Metric.CPU, 30)).isEqualTo(new Verdict("target", Metric.CPU, 30, 30.0, "ours", Status.MET));
        assertThat(judge(Metric.CPU, 29).status()).isEqualTo(Status.MISSED);
    }

    @Test
    void theWorstSubjectIsJudged() {
        List<String> all = List.of("ours", "slow", "fast");
        assertThat(Verdict.of(new Target("target", Metric.RATE, all, all, 0.9), ROWS, true))
                .isEqualTo(new Verdict("target", Metric.RATE, 0.9, 0.1, "slow / ours", Status.MISSED));
    }

    @Test
    void casesThatDidNotRunAreNotBeaten() {
        assertThat(judge(Metric.RATE, 2, "slow", "absent").status()).isEqualTo(Status.MET_IN_PART);
        assertThat(judge(Metric.RATE, 2, "absent").status()).isEqualTo(Status.NOT_MEASURED);
    }

    @Test
    void ratesAreComparedRoundByRoundSinceTheHostChangesItsSpeed() {
        List<Row> rows = List.of(row("ours", List.of(45.0, 90.0, 90.0), 1), row("peer", List.of(50.0, 50.0, 100.0), 1));

        assertThat(Verdict.of(new Target("target", Metric.RATE, List.of("ours"), List.of("peer"), 1), rows, true))
                .isEqualTo(new Verdict("target", Metric.RATE, 1, 0.9, "ours / peer", Status.MISSED));
    }

    @Test
    void anExcessIsTheTimeBeyondTheFirstReferenceInUnitsOfTheSecond() {
        List<Row> rows = List.of(row("unit", 8, 1), row("ours", 2, 1), row("bare", 4, 1));
        Target target = new Target("target", Metric.EXCESS_TIME, List.of("ours"), List.of("bare", "unit"), 1.25);

        assertThat(Verdict.of(target, rows, true))
                .isEqualTo(new Verdict("target", Metric.EXCESS_TIME, 1.25, 2.0, "(ours - bare) / unit", Status.MISSED));
        assertThat(Verdict.of(target, rows.subList(0, 2), true).status()).isEqualTo(Status.NOT_MEASURED);
    }

    @Test
    void mediansOfOddAndEvenCounts() {
        assertThat(Spread.of(DoubleStream.of(9, 1, 2))).isEqualTo(new Spread(2, 1, 9));
        assertThat(Spread.of(DoubleStream.of(9, 1, 2, 4))).isEqualTo(new Spread(3, 1, 9));
    }

    private static Verdict judge(Metric metric, double bound, String... references) {
        return Verdict.of(new Target("target", metric, List.of("ours"), List.of(references), bound), ROWS, true);
    }

    private static Row row(String label, double rate, double cpu) {
        return row(label, List.of(rate), cpu);
    }

    private static Row row(String label, List<Double> rates, double cpu) {
        return new Row(
                label,
                Transport.EPOLL,
                Scenario.of(Scenario.Pattern.STREAM, 64),
                "TCP",
                Spread.of(rates.stream().mapToDouble(rate -> rate)),
                rates,
                rates,
                1,
                null,
                new Spread(cpu, cpu, cpu),
                0,
                null,
                0,
                0,
                0,
                Map.of());
    }
}
