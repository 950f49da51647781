package io.nettysmc.benchmarks.plan;

import io.nettysmc.channel.DataPath;
import java.util.List;
import java.util.function.Predicate;

/**
 * Cases that are measured in turns, and the targets that compare them.
 *
 * @param fabric the fabric that the targets are for
 */
public record Workload(String name, String title, Host host, DataPath fabric, List<Case> cases, List<Target> targets) {
    /** What the JVMs of a case have of the processors. */
    public enum Host {
        QUIET,
        /** They share one. */
        ONE_CORE,
        /** Each processor has a busy process too. */
        BUSY
    }

    /** Whether {@code selector} is its name, or the name of its family, as {@code http} is of {@code http/manual}. */
    public boolean matches(String selector) {
        return name.equals(selector) || name.startsWith(selector + "/");
    }

    Workload on(Host other) {
        return new Workload(name, title, other, fabric, cases, targets);
    }

    public Workload only(Predicate<Case> wanted) {
        return new Workload(
                name, title, host, fabric, cases.stream().filter(wanted).toList(), targets);
    }
}
