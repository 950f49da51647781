package io.nettysmc.engine.doctor;

import io.nettysmc.engine.monitor.Json;
import io.nettysmc.engine.monitor.Table;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the doctor has found, for people and for scripts. */
public final class Findings {
    /** The outcome of one check. */
    public enum Outcome {
        OK,
        /** It works, but may not go on doing so. */
        WARNING,
        /** The host has no hardware for it, which is no fault. */
        ABSENT,
        FAILED
    }

    /** The {@linkplain #nameOf names} of the fabrics that have passed their test. */
    final Set<String> fabrics = new LinkedHashSet<>();

    private final List<Map<String, String>> findings = new ArrayList<>();

    static String nameOf(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    /** The detail of a problem names its cure. */
    public void add(String check, Outcome status, @Nullable String detail) {
        findings.add(new TreeMap<>(Map.of("check", check, "status", nameOf(status), "detail", String.valueOf(detail))));
    }

    boolean hasFailed(String check) {
        return findings.stream()
                .anyMatch(finding -> check.equals(finding.get("check"))
                        && nameOf(Outcome.FAILED).equals(finding.get("status")));
    }

    String toText() {
        return Table.of(findings.stream()
                        .map(finding -> Stream.of("status", "check", "detail")
                                .map(finding::get)
                                .toList())
                        .toList())
                + "\nWorking fabrics: "
                + (fabrics.isEmpty() ? "none" : String.join(", ", fabrics));
    }

    String toJson() {
        return Json.of(new TreeMap<>(Map.of("fabrics", fabrics, "findings", findings)));
    }
}
