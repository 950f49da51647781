package io.nettysmc.benchmarks.report;

import io.nettysmc.benchmarks.load.Scenario;
import java.util.List;
import java.util.Locale;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.TreeMap;

/** SMC's ratio to epoll against the lifetime of a connection, as SVG with two logarithmic axes. */
final class LifetimePlot {
    private static final int SMALL_MESSAGE = 64;
    private static final int LEFT = 50;
    private static final int RIGHT = 550;
    private static final int BOTTOM = 260;
    private static final int PER_DECADE = 160;
    private static final int PER_DOUBLING = 36;

    /** By the number of exchanges. */
    private final SortedMap<Integer, Double> ratios = new TreeMap<>();

    LifetimePlot(List<Section> sections) {
        for (Section section : sections) {
            if (section.name().startsWith("connect/") && section.cases().size() == 2) {
                Scenario scenario = section.cases().get(0).scenario();
                Double ratio = section.targets().get(0).ratio();
                if (ratio != null && scenario.size() == SMALL_MESSAGE && scenario.exchanges() != Scenario.MIXED) {
                    ratios.put(scenario.exchanges(), ratio);
                }
            }
        }
    }

    boolean isEmpty() {
        return ratios.isEmpty();
    }

    String draw() {
        StringBuilder svg = new StringBuilder("<svg xmlns='http://www.w3.org/2000/svg' width='580' height='310'"
                + " font-family='sans-serif' font-size='12' fill='#1f2328' text-anchor='middle'>\n"
                + "<rect width='100%' height='100%' fill='white'/>\n"
                + "<text x='300' y='20' font-weight='bold'>Connections a second, as a multiple of epoll's</text>\n"
                + "<text x='300' y='300'>Exchanges of 64 B in each connection's life</text>\n");
        for (int doublings = -1; doublings <= 5; doublings++) {
            double ratio = Math.pow(2, doublings);
            svg.append(String.format(
                    Locale.ROOT,
                    "<path d='M%d %.0fH%d' stroke='%s'/><text x='25' y='%.0f'>%s</text>%n",
                    LEFT,
                    y(ratio),
                    RIGHT,
                    doublings == 0 ? "#1f2328" : "#d8dee4",
                    y(ratio) + 4,
                    Units.number(ratio)));
        }
        StringJoiner points = new StringJoiner(" ");
        ratios.forEach((exchanges, ratio) -> {
            double x = LEFT + 10 + PER_DECADE * Math.log10(exchanges);
            points.add(String.format(Locale.ROOT, "%.0f,%.0f", x, y(ratio)));
            svg.append(String.format(Locale.ROOT, "<circle cx='%.0f' cy='%.0f' r='3' fill='#2f81f7'/>", x, y(ratio)));
            svg.append(String.format(Locale.ROOT, "<text x='%.0f' y='%.0f'>%.2f</text>", x, y(ratio) - 9, ratio));
            svg.append(String.format(Locale.ROOT, "<text x='%.0f' y='%d'>%d</text>%n", x, BOTTOM + 18, exchanges));
        });
        return svg + "<polyline points='" + points + "' fill='none' stroke='#2f81f7'/>\n</svg>\n";
    }

    private static double y(double ratio) {
        return BOTTOM - PER_DOUBLING * (1 + Math.log(ratio) / Math.log(2));
    }
}
