package io.nettysmc.benchmarks.report;

import static io.nettysmc.benchmarks.plan.SystemWorkloads.ALONE;
import static io.nettysmc.benchmarks.plan.SystemWorkloads.FAMILY;
import static io.nettysmc.benchmarks.plan.SystemWorkloads.PACED;
import static io.nettysmc.benchmarks.plan.SystemWorkloads.SATURATED;

import io.nettysmc.benchmarks.plan.Metric;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** The stock systems side by side, as ratios to the same without the agent, and their geometric means. */
final class SystemsTable {
    private static final List<Ratio> RATIOS = List.of(
            new Ratio("Rate, 1", Metric.RATE, ALONE),
            new Ratio("Rate, 16", Metric.RATE, SATURATED),
            new Ratio("CPU/op, 1", Metric.CPU, ALONE),
            new Ratio("CPU/op, 16", Metric.CPU, SATURATED),
            new Ratio("CPU/op, paced", Metric.CPU, PACED),
            new Ratio("p50, paced", Metric.P50, PACED),
            new Ratio("p99, paced", Metric.P99, PACED));

    private record Ratio(String title, Metric metric, String load) {
        double of(Section section) {
            List<Row> sides = sides(section, load);
            return Verdict.compare(metric, sides.get(0), sides.get(1));
        }
    }

    private SystemsTable() {}

    /** Empty unless a system has run on both sides. */
    static String of(List<Section> sections) {
        List<Section> compared = sections.stream()
                .filter(section -> section.name().startsWith(FAMILY + '/')
                        && sides(section, ALONE).size() == 2)
                .toList();
        if (compared.isEmpty()) {
            return "";
        }
        List<List<String>> rows = new ArrayList<>();
        for (Section section : compared) {
            Double byTcp = sides(section, SATURATED).get(0).tcpShare();
            String moved = byTcp == null ? "" : Units.number(100 - 100 * byTcp) + "%";
            rows.add(cells(section.name(), ratio -> ratio.of(section), moved));
        }
        List<Section> systems = compared.stream()
                .filter(section -> section.cases().get(0).transport().isAgent())
                .toList();
        if (systems.size() > 1) {
            rows.add(cells("Geometric mean", ratio -> geometricMean(ratio, systems), ""));
        }
        String[] header = Stream.of(Stream.of("Workload"), RATIOS.stream().map(Ratio::title), Stream.of("Moved, 16"))
                .flatMap(titles -> titles)
                .toArray(String[]::new);
        return "### Stock systems: with the agent / without\n\n" + Tables.layOut(header, rows.stream()) + '\n';
    }

    private static List<Row> sides(Section section, String load) {
        return section.cases().stream()
                .filter(row -> row.label().endsWith(load))
                .toList();
    }

    private static double geometricMean(Ratio ratio, List<Section> systems) {
        return Math.exp(systems.stream()
                .mapToDouble(section -> Math.log(ratio.of(section)))
                .average()
                .orElseThrow());
    }

    private static List<String> cells(String first, ToDoubleFunction<Ratio> value, String last) {
        List<String> cells = new ArrayList<>(List.of(first));
        RATIOS.forEach(ratio -> cells.add(Units.number(value.applyAsDouble(ratio))));
        cells.add(last);
        return cells;
    }
}
