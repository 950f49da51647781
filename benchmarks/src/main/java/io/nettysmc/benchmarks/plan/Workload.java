package io.nettysmc.benchmarks.plan;

import io.nettysmc.channel.DataPath;
import java.util.List;
import java.util.function.Predicate;

/**
 * Cases that are measured in turns, and the targets that compare them.
 *
 * @param oneCore whether both JVMs of a case share one processor
 * @param fabric the one that the targets are for
 */
public record Workload(
        String name, String title, boolean oneCore, DataPath fabric, List<Case> cases, List<Target> targets) {
    /** Whether {@code selector} is its name, or the name of its family, as {@code http} is of {@code http/manual}. */
    public boolean matches(String selector) {
        return name.equals(selector) || name.startsWith(selector + "/");
    }

    public Workload only(Predicate<Case> wanted) {
        return new Workload(
                name, title, oneCore, fabric, cases.stream().filter(wanted).toList(), targets);
    }
}
