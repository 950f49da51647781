package io.nettysmc.doctor;

import static io.nettysmc.engine.monitor.Json.quote;
import static java.util.stream.Collectors.joining;

import io.nettysmc.channel.DataPath;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** What was found, and the fabrics that passed a self-test, for people and for scripts. */
record Report(List<Finding> findings, Set<DataPath> fabrics) {
    static String nameOf(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    boolean canRunTransport() {
        return findings.stream()
                .noneMatch(finding -> finding.status() == Finding.Status.FAILED
                        && Set.of("libraries", "properties").contains(finding.check()));
    }

    /** The findings of both, and the fabrics of the {@code later}. */
    Report followedBy(Report later) {
        return new Report(
                Stream.concat(findings.stream(), later.findings.stream()).toList(), later.fabrics);
    }

    String toText() {
        return findings.stream()
                        .map(finding -> String.format(
                                "%-8s %-14s %s%n", nameOf(finding.status()), finding.check(), finding.detail()))
                        .collect(joining())
                + "\nWorking fabrics: "
                + (fabrics.isEmpty()
                        ? "none"
                        : fabrics.stream().map(Report::nameOf).collect(joining(", ")));
    }

    String toJson() {
        return "{\n  \"fabrics\": ["
                + fabrics.stream().map(fabric -> quote(nameOf(fabric))).collect(joining(", "))
                + "],\n  \"findings\": [\n"
                + findings.stream().map(Report::toJson).collect(joining(",\n"))
                + "\n  ]\n}";
    }

    private static String toJson(Finding finding) {
        return String.format(
                "    {\"check\": %s, \"status\": %s, \"detail\": %s}",
                quote(finding.check()), quote(nameOf(finding.status())), quote(finding.detail()));
    }
}
