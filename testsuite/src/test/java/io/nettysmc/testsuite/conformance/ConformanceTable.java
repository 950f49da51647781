package io.nettysmc.testsuite.conformance;

import io.nettysmc.testsuite.conformance.Results.Outcome;
import io.nettysmc.testsuite.conformance.Results.Result;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.platform.commons.annotation.Testable;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;

/**
 * Prints the outcome of a full run, as Markdown. It lists the suite's methods by itself, so one that never ran shows as
 * missing. The exit status is 1 if any failed or is missing.
 */
public final class ConformanceTable {
    private final List<String> problems = new ArrayList<>();

    private ConformanceTable() {}

    /** The arguments name the rows that could not be run here. */
    public static void main(String[] args) {
        List<Row> notRun = Stream.of(args).map(Row::valueOf).toList();
        ConformanceTable table = new ConformanceTable();
        System.out.println(
                "| Row | Methods | Passed | Excluded | Skipped by the suite | Failed or missing | Cases passed"
                        + " | SMC channels | On a fabric |");
        System.out.println("|---|--:|--:|--:|--:|--:|--:|--:|--:|");
        for (Row row : Row.values()) {
            System.out.println(notRun.contains(row) ? "| " + row.title + " | NOT RUN |" : table.line(row));
        }
        table.problems.forEach(System.err::println);
        System.exit(table.problems.isEmpty() ? 0 : 1);
    }

    private String line(Row row) {
        Map<Outcome, Integer> counts = new EnumMap<>(Outcome.class);
        List<Result> all = new ArrayList<>();
        for (Class<?> type : NettySuite.class.getDeclaredClasses()) {
            if (Matrix.rowsOf(type).contains(row)) {
                List<Result> results = Results.read(row, type);
                all.addAll(results);
                methodsOf(type).forEach(method -> counts.merge(outcome(row, method, results), 1, Integer::sum));
            }
        }
        return "| %s | %d | %d | %d | %d | %d | %d | %d | %d |"
                .formatted(
                        row.title,
                        counts.values().stream().mapToInt(Integer::intValue).sum(),
                        counts.getOrDefault(Outcome.PASSED, 0),
                        counts.getOrDefault(Outcome.EXCLUDED, 0),
                        counts.getOrDefault(Outcome.SKIPPED, 0),
                        counts.getOrDefault(Outcome.FAILED, 0),
                        all.stream()
                                .filter(result -> result.outcome() == Outcome.PASSED)
                                .count(),
                        all.stream().mapToLong(Result::channels).sum(),
                        all.stream().mapToLong(Result::upgraded).sum());
    }

    private static Stream<String> methodsOf(Class<?> type) {
        return AnnotationSupport.findAnnotatedMethods(type, Testable.class, HierarchyTraversalMode.TOP_DOWN).stream()
                .map(Method::getName)
                .map(name -> type.getSimpleName() + '.' + name);
    }

    private Outcome outcome(Row row, String method, List<Result> results) {
        Optional<Outcome> worst = results.stream()
                .filter(result -> result.method().equals(method))
                .map(Result::outcome)
                .max(Comparator.naturalOrder());
        Outcome outcome = worst.orElse(Outcome.FAILED);
        if (outcome == Outcome.FAILED) {
            problems.add((worst.isEmpty() ? "Missing in " : "Failed in ") + row + ": " + method);
        }
        return outcome;
    }
}
