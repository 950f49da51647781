package io.nettysmc.benchmarks.report;

import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.plan.Metric;
import io.nettysmc.benchmarks.worker.Machine;
import java.awt.Color;
import java.awt.Dimension;
import java.awt.Rectangle;
import java.io.IOException;
import java.nio.file.Path;
import java.text.DecimalFormat;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.apache.batik.svggen.SVGGraphics2D;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.axis.CategoryAxis;
import org.jfree.chart.axis.LogAxis;
import org.jfree.chart.axis.NumberTickUnit;
import org.jfree.chart.labels.ItemLabelAnchor;
import org.jfree.chart.labels.ItemLabelPosition;
import org.jfree.chart.labels.StandardCategoryItemLabelGenerator;
import org.jfree.chart.plot.CategoryPlot;
import org.jfree.chart.plot.PlotOrientation;
import org.jfree.chart.renderer.category.BarRenderer;
import org.jfree.chart.renderer.category.StandardBarPainter;
import org.jfree.chart.ui.TextAnchor;
import org.jfree.data.category.DefaultCategoryDataset;
import org.w3c.dom.Document;

/** Results as SVG: bars for ratios of rates, which start at 1 on a logarithmic scale. */
final class Charts {
    private static final int SMALL_MESSAGE = 64;

    private Charts() {}

    static void write(List<Section> sections, Machine machine, Path folder) throws IOException {
        DefaultCategoryDataset all = new DefaultCategoryDataset();
        DefaultCategoryDataset lifetimes = new DefaultCategoryDataset();
        for (Section section : sections) {
            for (Verdict verdict : section.targets()) {
                if (verdict.metric() == Metric.RATE && verdict.ratio() != null) {
                    all.addValue(verdict.ratio(), "", section.name() + ": " + verdict.compared());
                    Scenario scenario = section.cases().get(0).scenario();
                    if (section.name().startsWith("connect")
                            && scenario.size() == SMALL_MESSAGE
                            && scenario.exchanges() != Scenario.MIXED) {
                        lifetimes.addValue(
                                verdict.ratio(),
                                "",
                                scenario.exchanges() + ", " + scenario.connections() + " at a time");
                    }
                }
            }
        }
        draw("Ratios of rates", all, machine, folder.resolve("results.svg"));
        draw(
                "SMC / epoll, by the exchanges of 64 B in a connection",
                lifetimes,
                machine,
                folder.resolve("lifetimes.svg"));
    }

    private static void draw(String title, DefaultCategoryDataset ratios, Machine machine, Path file)
            throws IOException {
        if (ratios.getColumnCount() == 0) {
            return;
        }
        BarRenderer bars = new BarRenderer();
        bars.setBase(1);
        bars.setBarPainter(new StandardBarPainter());
        bars.setShadowVisible(false);
        bars.setSeriesPaint(0, new Color(0x2f81f7));
        bars.setDefaultItemLabelGenerator(new StandardCategoryItemLabelGenerator("{2}", new DecimalFormat("0.00")));
        bars.setDefaultItemLabelsVisible(true);
        bars.setDefaultPositiveItemLabelPosition(
                new ItemLabelPosition(ItemLabelAnchor.OUTSIDE3, TextAnchor.CENTER_LEFT));
        bars.setDefaultNegativeItemLabelPosition(
                new ItemLabelPosition(ItemLabelAnchor.OUTSIDE9, TextAnchor.CENTER_RIGHT));
        LogAxis axis = new LogAxis(machine.describe());
        axis.setBase(2);
        axis.setTickUnit(new NumberTickUnit(1));
        axis.setNumberFormatOverride(new DecimalFormat("0.###"));
        axis.setLowerMargin(0.1);
        axis.setUpperMargin(0.1);
        CategoryAxis labels = new CategoryAxis();
        labels.setMaximumCategoryLabelWidthRatio(0.5f);
        CategoryPlot plot = new CategoryPlot(ratios, labels, axis, bars);
        plot.setOrientation(PlotOrientation.HORIZONTAL);
        JFreeChart chart = new JFreeChart(title, JFreeChart.DEFAULT_TITLE_FONT, plot, false);
        chart.setBackgroundPaint(Color.WHITE);

        Dimension size = new Dimension(900, 110 + 20 * ratios.getColumnCount());
        SVGGraphics2D svg = new SVGGraphics2D(newDocument());
        svg.setSVGCanvasSize(size);
        chart.draw(svg, new Rectangle(size));
        svg.stream(file.toString());
    }

    private static Document newDocument() throws IOException {
        try {
            return DocumentBuilderFactory.newInstance().newDocumentBuilder().newDocument();
        } catch (ParserConfigurationException e) {
            throw new IOException(e);
        }
    }
}
