package io.nettysmc.doctor;

import io.nettysmc.channel.DataPath;
import io.nettysmc.engine.monitor.Json;
import io.nettysmc.engine.monitor.Table;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What has been found, for people and for scripts. */
final class Report {
    /** The outcome of one check. */
    enum Status {
        OK,
        /** It works, but may not go on doing so. */
        WARNING,
        /** The host has no hardware for it, which is no fault. */
        ABSENT,
        FAILED
    }

    /** The fabrics that have passed their test. */
    final Set<DataPath> fabrics = EnumSet.noneOf(DataPath.class);

    private final List<Map<String, String>> findings = new ArrayList<>();

    static String nameOf(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    /** The detail of a problem names its cure. */
    void add(String check, Status status, @Nullable String detail) {
        findings.add(new TreeMap<>(Map.of("check", check, "status", nameOf(status), "detail", String.valueOf(detail))));
    }

    String toText() {
        return Table.of(findings.stream()
                        .map(finding -> Stream.of("status", "check", "detail")
                                .map(finding::get)
                                .toList())
                        .toList())
                + "\nWorking fabrics: "
                + (fabrics.isEmpty() ? "none" : String.join(", ", fabricNames()));
    }

    String toJson() {
        return Json.of(new TreeMap<>(Map.of("fabrics", fabricNames(), "findings", findings)));
    }

    private List<String> fabricNames() {
        return fabrics.stream().map(Report::nameOf).toList();
    }
}
