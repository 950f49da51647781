package io.nettysmc.benchmarks.report;

import io.nettysmc.benchmarks.load.Scenario.Pattern;
import java.util.List;
import java.util.Locale;

/** Results as SVG: a panel of bars for each workload, on a linear scale of its own that starts at zero. */
final class Chart {
    private static final int COLUMNS = 2;
    private static final int MARGIN = 20;
    private static final int PANEL_WIDTH = 450;
    private static final int LABEL_WIDTH = 85;
    private static final int BAR_WIDTH = 265;
    private static final int LINE = 20;

    private final StringBuilder body = new StringBuilder();

    private Chart() {}

    static String draw(List<Section> sections, Machine machine) {
        Chart chart = new Chart();
        int top = MARGIN;
        for (int first = 0; first < sections.size(); first += COLUMNS) {
            int rows = 0;
            for (int column = 0; column < COLUMNS && first + column < sections.size(); column++) {
                Section section = sections.get(first + column);
                chart.panel(section, MARGIN + column * PANEL_WIDTH, top);
                rows = Math.max(
                        rows, section.cases().size() + section.failures().size());
            }
            top += (rows + 2) * LINE;
        }
        String small = "font-size='11' fill='#57606a'";
        chart.text(
                MARGIN, top, small, "Bars are medians, and lines span the rounds. Rings are bare: no Netty, no sleep.");
        chart.text(MARGIN, top + LINE, small, machine.describe());
        int width = 2 * MARGIN + COLUMNS * PANEL_WIDTH;
        int height = top + 2 * LINE + MARGIN;
        return "<svg xmlns='http://www.w3.org/2000/svg' width='" + width + "' height='" + height + "' viewBox='0 0 "
                + width + " " + height + "' font-family='sans-serif' font-size='12' fill='#1f2328'>\n"
                + "<title>SMC beside other Netty transports</title>\n"
                + "<rect width='100%' height='100%' fill='white'/>\n" + chart.body + "</svg>\n";
    }

    private void panel(Section section, int left, int top) {
        // At an offered rate all are as fast as each other, and differ in what it costs them.
        boolean cpu = section.cases().stream().anyMatch(row -> row.scenario().pattern() == Pattern.PACED);
        text(left, top, "font-weight='bold'", section.title() + (cpu ? ": CPU, less is better" : ""));
        double full = section.cases().stream()
                .mapToDouble(row -> figure(row, cpu).max())
                .max()
                .orElse(1);
        int start = left + LABEL_WIDTH;
        int y = top + LINE;
        for (Row row : section.cases()) {
            Spread figure = figure(row, cpu);
            double end = start + BAR_WIDTH * figure.max() / full;
            text(left, y, "", row.label());
            body.append(String.format(
                    Locale.ROOT,
                    "<rect x='%d' y='%d' width='%.1f' height='14' fill='%s'/>"
                            + "<path d='M%.1f %dH%.1f' stroke='#1f2328'/>%n",
                    start,
                    y + 3,
                    BAR_WIDTH * figure.median() / full,
                    colour(row),
                    start + BAR_WIDTH * figure.min() / full,
                    y + LINE / 2,
                    end));
            text((int) end + 6, y, "", cpu ? Units.time(figure.median()) : row.formatRate(figure.median()));
            y += LINE;
        }
        for (String label : section.failures().keySet()) {
            text(left, y, "fill='#cf222e'", label + " failed");
            y += LINE;
        }
    }

    private static Spread figure(Row row, boolean cpu) {
        return cpu ? row.cpuNanosPerOperation() : row.operationsPerSecond();
    }

    private static String colour(Row row) {
        return switch (row.transport()) {
            case SMC, AGENT_EPOLL, AGENT_NIO -> "#2f81f7";
            case EPOLL, NIO, IO_URING, UNIX, KERNEL -> "#8c959f";
            case RING, AERON, VERBS_POLL, VERBS_SLEEP -> "#d8dee4";
        };
    }

    private void text(int left, int top, String attributes, String text) {
        body.append("<text x='" + left + "' y='" + (top + 14) + "' " + attributes + ">")
                .append(text.replace("&", "&amp;").replace("<", "&lt;"))
                .append("</text>\n");
    }
}
