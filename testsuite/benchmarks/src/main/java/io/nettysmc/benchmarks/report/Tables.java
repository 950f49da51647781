package io.nettysmc.benchmarks.report;

import com.github.freva.asciitable.AsciiTable;
import com.github.freva.asciitable.Column;
import com.github.freva.asciitable.HorizontalAlign;
import io.nettysmc.benchmarks.worker.RdmaEnd;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** Results as Markdown, laid out to be read in a terminal too. */
final class Tables {
    /** Above this share of compiler time, a row's figures are not yet steady. */
    private static final double UNSETTLED = 0.15;

    /** The library's 29 places for a border. Those of the header and the rows have one, and no others. */
    private static final Character[] MARKDOWN = "    ||||-|||||               "
            .chars()
            .mapToObj(border -> border == ' ' ? null : (char) border)
            .toArray(Character[]::new);

    private Tables() {}

    static String hosts(Map<String, RdmaEnd> hosts) {
        StringJoiner text = new StringJoiner("\n");
        hosts.forEach((title, end) ->
                text.add("### " + title + "\n\n- " + end.machine().describe() + "\n- RDMA: " + list(end.adapter())
                        + "\n- Settings: " + list(end.settings()) + "\n"));
        return text.toString();
    }

    private static String list(Map<String, String> facts) {
        StringJoiner list = new StringJoiner("; ");
        facts.forEach((name, value) -> list.add(name + " " + value));
        return list.toString();
    }

    static String section(Section section, boolean counters) {
        StringBuilder text = new StringBuilder("### " + section.name() + ": " + section.title() + "\n\n");
        String[] header = {"Case", "Median", "Range", "p50", "p99", "p99.9", "CPU/op", "Heap/op", "Path", "By TCP"};
        text.append(layOut(header, section.cases().stream().map(Tables::cells))).append('\n');
        List<String> notes = new ArrayList<>();
        section.failures().forEach((label, reason) -> notes.add(label + " FAILED. " + reason));
        section.cases().forEach(row -> addNotes(row, counters, notes));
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
        if (row.scenario().idleConnections() > 0 && row.transport().isSmc()) {
            notes.add(row.label() + " has " + row.upgradedIdleConnections() + " idle connections on a fabric");
        }
        if (counters && !row.countersPerOperation().isEmpty()) {
            StringJoiner list = new StringJoiner(", ", row.label() + ", per operation: ", "");
            row.countersPerOperation().forEach((name, value) -> list.add(name + " " + Units.number(value)));
            notes.add(list.toString());
        }
    }

    static String targets(List<Section> sections) {
        String[] header = {"Workload", "Target", "Compared", "Ratio", "Result"};
        Stream<List<String>> rows = sections.stream()
                .flatMap(section -> section.targets().stream()
                        .map(each -> List.of(
                                section.name(), each.target(), each.compared(), ratio(each), each.status().text)));
        return "### Targets\n\n" + layOut(header, rows);
    }

    private static String ratio(Verdict verdict) {
        Double ratio = verdict.ratio();
        return ratio == null ? "" : Units.number(ratio);
    }

    static String layOut(String[] header, Stream<List<String>> rows) {
        Object[][] cells = rows.map(List::toArray).toArray(Object[][]::new);
        Column[] columns = Stream.of(header)
                .map(name -> new Column().header(name).dataAlign(HorizontalAlign.LEFT))
                .toArray(Column[]::new);
        return AsciiTable.getTable(MARKDOWN, columns, cells) + '\n';
    }
}
