package io.nettysmc.engine.monitor;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.nettysmc.engine.status.Counter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A {@link StatusReport} for people. The brief form fits a screen, however many connections there are. */
final class ReportText {
    private static final int BRIEF_ROWS = 20;
    private static final List<String> UNITS = List.of("B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB");

    private final StringBuilder text = new StringBuilder();
    private final int maxRows;

    private ReportText(int maxRows) {
        this.maxRows = maxRows;
    }

    static String brief(StatusReport report) {
        return new ReportText(BRIEF_ROWS).write(report);
    }

    static String whole(StatusReport report) {
        return new ReportText(Integer.MAX_VALUE).write(report);
    }

    private String write(StatusReport report) {
        state(report);
        paths(report.connections());
        connections(report.connections());
        table(
                report.peers(),
                Comparator.comparingLong(StatusReport.Peer::ringMemory),
                List.of("PEER", "LINKS", "RING MEMORY"),
                peer -> List.of(peer.name(), peer.links(), size(peer.ringMemory())));
        groups(report.groups());
        totals(report.totals());
        return text.toString();
    }

    private void state(StatusReport report) {
        StatusReport.Agent agent = report.agent();
        text.append("Process " + report.pid() + ", " + report.program() + ", with the "
                + (agent == null ? "channel " : "agent ") + report.version() + '\n');
        text.append("State: upgrades are " + (report.whyOff() == null ? "on." : "OFF. " + report.whyOff()) + '\n');
        StatusReport.SettingsFile file = report.settingsFile();
        if (file != null) {
            text.append("Settings file: " + file.path()
                    + (file.problem() == null ? ", in force" : ", REFUSED: " + file.problem()) + '\n');
            if (!file.awaitingRestart().isEmpty()) {
                text.append("Awaiting a restart: " + String.join(", ", file.awaitingRestart()) + '\n');
            }
        }
        text.append("Connections: " + report.connections().size());
        if (agent != null) {
            text.append(". Listeners: " + agent.listeners() + ". Datagram sockets, which are left alone: "
                    + agent.datagramSockets());
        }
        text.append('\n');
    }

    private void paths(List<StatusReport.Connection> connections) {
        Map<List<String>, Long> counts = connections.stream()
                .collect(groupingBy(
                        each -> List.of(each.path(), orDash(each.reason()), orDash(each.message())), counting()));
        table(
                List.copyOf(counts.entrySet()),
                Map.Entry.comparingByValue(),
                List.of("COUNT", "PATH", "REASON", "WHY"),
                count -> List.of(
                        count.getValue(),
                        count.getKey().get(0),
                        count.getKey().get(1),
                        count.getKey().get(2)));
    }

    private void connections(List<StatusReport.Connection> connections) {
        table(
                connections,
                Comparator.comparingLong(StatusReport.Connection::bytes),
                List.of("LOCAL", "REMOTE", "PATH", "REASON", "BY TCP", "BY FABRIC", "RING IN", "RING OUT"),
                each -> List.of(
                        each.localAddress(),
                        each.remoteAddress(),
                        each.path(),
                        requireNonNullElse(each.reason(), each.required() ? "required" : "-"),
                        size(each.tcpBytesRead() + each.tcpBytesWritten()),
                        size(each.fabricBytesRead() + each.fabricBytesWritten()),
                        share(each.receiveRingUsed(), each.receiveRingSize()),
                        share(each.sendRingUsed(), each.sendRingSize())));
    }

    private void groups(List<StatusReport.Group> groups) {
        table(
                groups,
                Comparator.comparingLong(StatusReport.Group::ringMemory),
                List.of("LOOPS", "BUDGET", "LINKS", "UPGRADING", "SETTINGS"),
                group -> List.of(
                        group.loops(),
                        share(group.budgetUsed(), group.memoryBudget()) + (group.budgetShared() ? ", shared" : ""),
                        group.links() + " of " + group.maxLinks(),
                        group.pendingUpgrades(),
                        group.settings().isEmpty()
                                ? "defaults"
                                : group.settings().entrySet().stream()
                                        .map(Object::toString)
                                        .collect(joining(", "))));
    }

    private void totals(Map<String, Long> totals) {
        Function<Counter, Long> total = counter -> totals.getOrDefault(counter.name(), 0L);
        text.append("\nLinks: " + total.apply(Counter.OPEN_SHARED_MEMORY_LINKS) + " on shared memory, "
                + total.apply(Counter.OPEN_RDMA_LINKS) + " on RDMA");
        text.append("\nSince the start: " + total.apply(Counter.UPGRADES) + " upgrades, "
                + total.apply(Counter.RETURNS_TO_TCP) + " returns to TCP, "
                + total.apply(Counter.LINK_FAILURES) + " failed links");
        text.append("\nBytes: " + size(total.apply(Counter.TCP_BYTES_SENT) + total.apply(Counter.TCP_BYTES_RECEIVED))
                + " by TCP, "
                + size(total.apply(Counter.SHARED_MEMORY_BYTES_SENT)
                        + total.apply(Counter.SHARED_MEMORY_BYTES_RECEIVED))
                + " by shared memory, "
                + size(total.apply(Counter.RDMA_BYTES_SENT) + total.apply(Counter.RDMA_BYTES_RECEIVED)) + " by RDMA");
    }

    /** Appends a table with a row for each item, the greatest first, or nothing if there are no items. */
    private <T> void table(List<T> items, Comparator<T> order, List<String> heading, Function<T, List<Object>> cells) {
        if (items.isEmpty()) {
            return;
        }
        List<List<String>> rows = new ArrayList<>(List.of(heading));
        items.stream()
                .sorted(order.reversed())
                .limit(maxRows)
                .forEach(item ->
                        rows.add(cells.apply(item).stream().map(String::valueOf).toList()));
        text.append('\n').append(Table.of(rows));
        if (items.size() > maxRows) {
            text.append("... and " + (items.size() - maxRows) + " more, which --all lists\n");
        }
    }

    private static String orDash(@Nullable String text) {
        return requireNonNullElse(text, "-");
    }

    private static String share(long used, long capacity) {
        return capacity == 0 ? "-" : 100 * used / capacity + "% of " + size(capacity);
    }

    private static String size(long bytes) {
        int unit = (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes | 1)) / 10;
        String number = String.format(Locale.ROOT, "%.1f", (double) bytes / (1L << (10 * unit)));
        return number.replace(".0", "") + ' ' + UNITS.get(unit);
    }
}
