package io.nettysmc.benchmarks.report;

import io.nettysmc.benchmarks.plan.Metric;
import io.nettysmc.benchmarks.plan.Target;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a target came out.
 *
 * @param compared the labels of the two cases whose ratio this is, or of the one whose count it is
 */
record Verdict(
        String target,
        Metric metric,
        double bound,
        @Nullable Double ratio,
        String compared,
        Status status) {
    enum Status {
        MET("met"),
        MISSED("MISSED"),
        /** A case that did not run might have changed it. */
        MET_IN_PART("met against those that ran"),
        NOT_MEASURED("not measured"),
        NOT_APPLICABLE("applies to another fabric");

        final String text;

        Status(String text) {
            this.text = text;
        }
    }

    static Verdict of(Target target, List<Row> rows, boolean applies) {
        Metric metric = target.metric();
        if (metric == Metric.EXCESS_TIME) {
            return ofExcess(target, rows, applies);
        }
        Comparator<Row> byValue = Comparator.comparingDouble(row -> row.value(metric));
        Comparator<Row> bestFirst = metric.moreIsBetter() ? byValue.reversed() : byValue;
        List<Row> subjects = select(rows, target.subjects(), bestFirst.reversed());
        List<Row> references = select(rows, target.references(), bestFirst);
        boolean alone = target.references().isEmpty();
        if (subjects.size() < target.subjects().size() || (references.isEmpty() && !alone)) {
            return new Verdict(target.text(), metric, target.bound(), null, "", Status.NOT_MEASURED);
        }
        boolean difference = metric == Metric.ADDED_SECONDS;
        double ratio = alone ? subjects.get(0).value(metric) : compare(metric, subjects.get(0), references.get(0));
        boolean met = metric.moreIsBetter() ? ratio >= target.bound() : ratio <= target.bound();
        Status status;
        if (!applies) {
            status = Status.NOT_APPLICABLE;
        } else if (!met) {
            status = Status.MISSED;
        } else {
            status = references.size() < target.references().size() ? Status.MET_IN_PART : Status.MET;
        }
        String compared = subjects.get(0).label()
                + (alone ? "" : (difference ? " - " : " / ") + references.get(0).label());
        return new Verdict(target.text(), metric, target.bound(), ratio, compared, status);
    }

    private static Verdict ofExcess(Target target, List<Row> rows, boolean applies) {
        List<String> labels = Stream.concat(target.subjects().stream(), target.references().stream())
                .toList();
        List<Row> found = select(rows, labels, Comparator.comparingInt(row -> labels.indexOf(row.label())));
        if (found.size() < labels.size()) {
            return new Verdict(target.text(), target.metric(), target.bound(), null, "", Status.NOT_MEASURED);
        }
        List<Double> subject = found.get(0).rounds();
        List<Double> floor = found.get(1).rounds();
        List<Double> unit = found.get(2).rounds();
        double ratio = Spread.of(IntStream.range(0, subject.size())
                        .mapToDouble(i -> (1 / subject.get(i) - 1 / floor.get(i)) * unit.get(i)))
                .median();
        Status status = ratio <= target.bound() ? Status.MET : Status.MISSED;
        return new Verdict(
                target.text(),
                target.metric(),
                target.bound(),
                ratio,
                "(" + labels.get(0) + " - " + labels.get(1) + ") / " + labels.get(2),
                applies ? status : Status.NOT_APPLICABLE);
    }

    static double compare(Metric metric, Row subject, Row reference) {
        return switch (metric) {
            case ADDED_SECONDS -> subject.value(metric) - reference.value(metric);
            // A host may change its speed for seconds at a time, and two medians could then be of different speeds.
            case RATE -> ratios(subject.rounds(), reference.rounds()).median();
            case WORST_ROUND ->
                Math.min(
                        ratios(subject.warmUpRounds(), reference.warmUpRounds()).min(),
                        ratios(subject.rounds(), reference.rounds()).min());
            default -> subject.value(metric) / reference.value(metric);
        };
    }

    /** The ratios of the rates, round by round. If the reference has fewer rounds, its last stands for the rest. */
    private static Spread ratios(List<Double> subject, List<Double> reference) {
        return Spread.of(IntStream.range(0, subject.size())
                .mapToDouble(i -> subject.get(i) / reference.get(Math.min(i, reference.size() - 1))));
    }

    private static List<Row> select(List<Row> rows, List<String> labels, Comparator<Row> order) {
        return rows.stream()
                .filter(row -> labels.contains(row.label()))
                .sorted(order)
                .toList();
    }
}
