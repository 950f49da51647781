package io.nettysmc.benchmarks.report;

import io.nettysmc.benchmarks.load.Transport;
import io.nettysmc.benchmarks.plan.Metric;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Results as Markdown, laid out to be read in a terminal too. */
final class Tables {
    /** Above this share of compiler time, a row's figures are not yet steady. */
    private static final double UNSETTLED = 0.15;

    private Tables() {}

    static String section(Section section, boolean counters) {
        StringBuilder text = new StringBuilder("### " + section.name() + ": " + section.title() + "\n\n");
        List<List<String>> table = new ArrayList<>();
        table.add(List.of("Case", "Median", "Range", "p50", "p99", "p99.9", "CPU/op", "Heap/op", "Path", "By TCP"));
        section.cases().forEach(row -> table.add(cells(row)));
        text.append(layOut(table)).append('\n');
        List<String> notes = new ArrayList<>();
        section.failures().forEach((label, reason) -> notes.add(label + " FAILED. " + reason));
        section.cases().forEach(row -> addNotes(row, counters, notes));
        addCeiling(section.cases(), notes);
        for (Verdict verdict : section.targets()) {
            notes.add("Target, " + verdict.target() + ": " + verdict.status().text
                    + (verdict.ratio() == null ? "" : " (" + verdict.compared() + " = " + ratio(verdict) + ")"));
        }
        notes.forEach(note -> text.append("- ").append(note).append('\n'));
        return text.toString();
    }

    private static List<String> cells(Row row) {
        Spread rate = row.operationsPerSecond();
        Row.Latency latency = row.latencyNanos();
        Double tcpShare = row.tcpShare();
        return List.of(
                row.label(),
                row.formatRate(rate.median()),
                "-" + Math.round(100 - 100 * rate.min() / rate.median()) + "% +"
                        + Math.round(100 * rate.max() / rate.median() - 100) + "%",
                latency == null ? "" : Units.time((double) latency.p50()),
                latency == null ? "" : Units.time((double) latency.p99()),
                latency == null ? "" : Units.time((double) latency.p999()),
                Units.time(row.cpuNanosPerOperation().median()),
                Math.round(row.allocatedBytesPerOperation()) + " B",
                row.path(),
                tcpShare == null ? "" : Units.number(100 * tcpShare) + "%");
    }

    private static void addNotes(Row row, boolean counters, List<String> notes) {
        if (row.compileShare() > UNSETTLED) {
            notes.add(row.label() + " was still being compiled, for " + Math.round(100 * row.compileShare())
                    + "% of the time; raise --warmup");
        }
        Row.Idle idle = row.idle();
        if (idle != null) {
            notes.add(row.label() + " has " + idle.upgraded() + " idle connections on a fabric; each end holds "
                    + Units.count(idle.heapBytesPerConnection()) + "B of heap and "
                    + Units.count(idle.sharedBytesPerConnection()) + "B of shared memory per connection");
        }
        if (counters && !row.countersPerOperation().isEmpty()) {
            StringJoiner list = new StringJoiner(", ", row.label() + ", per operation: ", "");
            row.countersPerOperation().forEach((name, value) -> list.add(name + " " + Units.number(value)));
            notes.add(list.toString());
        }
    }

    /** A target above this ratio asks for more than shared memory itself gave. */
    private static void addCeiling(List<Row> rows, List<String> notes) {
        double ring = 0;
        double peer = 0;
        for (Row row : rows) {
            if (row.transport() == Transport.RING) {
                ring = Math.max(ring, row.value(Metric.RATE));
            } else if (!row.transport().isSmc() && row.transport() != Transport.AERON) {
                peer = Math.max(peer, row.value(Metric.RATE));
            }
        }
        if (ring > 0 && peer > 0) {
            notes.add("The best bare ring is " + Units.number(ring / peer) + " times the best peer");
        }
    }

    static String targets(List<Section> sections) {
        List<List<String>> table = new ArrayList<>();
        table.add(List.of("Workload", "Target", "Compared", "Ratio", "Result"));
        for (Section section : sections) {
            for (Verdict verdict : section.targets()) {
                table.add(List.of(
                        section.name(), verdict.target(), verdict.compared(), ratio(verdict), verdict.status().text));
            }
        }
        return "### Targets\n\n" + layOut(table);
    }

    private static String ratio(Verdict verdict) {
        Double ratio = verdict.ratio();
        return ratio == null ? "" : Units.number(ratio);
    }

    private static String layOut(List<List<String>> table) {
        int[] widths = new int[table.get(0).size()];
        for (List<String> cells : table) {
            for (int column = 0; column < widths.length; column++) {
                widths[column] = Math.max(widths[column], cells.get(column).length());
            }
        }
        StringBuilder text = new StringBuilder();
        for (int line = 0; line < table.size(); line++) {
            for (int column = 0; column < widths.length; column++) {
                String cell = table.get(line).get(column);
                text.append("| ").append(cell).append(" ".repeat(widths[column] - cell.length() + 1));
            }
            text.append("|\n");
            if (line == 0) {
                for (int width : widths) {
                    text.append('|').append("-".repeat(width + 2));
                }
                text.append("|\n");
            }
        }
        return text.toString();
    }
}
