package io.nettysmc.benchmarks.report;

import io.nettysmc.benchmarks.plan.Workload;
import io.nettysmc.benchmarks.run.Measurement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One workload's results. A case that failed has no row, but a reason under its label. */
record Section(String name, String title, List<Row> cases, Map<String, String> failures, List<Verdict> targets) {
    static Section of(Workload workload, List<Measurement> measurements, boolean targetsApply) {
        List<Row> rows = new ArrayList<>();
        Map<String, String> failures = new LinkedHashMap<>();
        for (Measurement measurement : measurements) {
            String failure = measurement.failure();
            if (failure == null) {
                rows.add(Row.of(measurement));
            } else {
                failures.put(measurement.subject().label(), failure);
            }
        }
        List<Verdict> verdicts = workload.targets().stream()
                .map(target -> Verdict.of(target, rows, targetsApply))
                .toList();
        return new Section(workload.name(), workload.title(), rows, failures, verdicts);
    }
}
