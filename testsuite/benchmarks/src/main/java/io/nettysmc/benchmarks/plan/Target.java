package io.nettysmc.benchmarks.plan;

import java.util.List;

/**
 * A bound on the ratio between two cases, which are given by label.
 *
 * @param subjects the worst of these is judged
 * @param references against the best of these; with none, the bound is on the metric itself
 * @param bound the least ratio, or the greatest for a metric where less is better
 */
public record Target(String text, Metric metric, List<String> subjects, List<String> references, double bound) {
    /** A bound on a count, which needs no other case to mean something. */
    static Target count(String text, Metric metric, List<String> subjects, double bound) {
        return new Target(text, metric, subjects, List.of(), bound);
    }
}
