package io.nettysmc.testsuite.metrics;

import static io.nettysmc.testsuite.support.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.Metrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.nettysmc.metrics.SmcMetrics;
import io.nettysmc.testsuite.support.Agent;
import io.nettysmc.testsuite.support.Commands;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.Tool;
import io.nettysmc.testsupport.Checkout;
import io.nettysmc.testsupport.FullOnly;
import io.nettysmc.testsupport.Launchers;
import io.prometheus.jmx.JmxCollector;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.hawkular.agent.prometheus.text.TextPrometheusMetricDataParser;
import org.hawkular.agent.prometheus.types.Counter;
import org.hawkular.agent.prometheus.types.Gauge;
import org.hawkular.agent.prometheus.types.Metric;
import org.hawkular.agent.prometheus.types.MetricFamily;
import org.hawkular.agent.prometheus.types.Summary;
import org.junit.jupiter.api.Test;

/** Each way to Prometheus gives the series that Micrometer gives for the channel, as another project's parser sees. */
class ExportersTest {
    /** The values, each under its series's type, name and labels. */
    private static Map<String, Double> parse(String page) throws IOException {
        Map<String, Double> series = new TreeMap<>();
        TextPrometheusMetricDataParser parser =
                new TextPrometheusMetricDataParser(new ByteArrayInputStream(page.getBytes(UTF_8)));
        for (MetricFamily family = parser.parse(); family != null; family = parser.parse()) {
            for (Metric metric : family.getMetrics()) {
                String key = family.getType() + " " + family.getName() + new TreeMap<>(metric.getLabels());
                assertThat(series.put(key, valueOf(metric))).as(key).isNull();
            }
        }
        series.keySet().removeIf(key -> !key.contains(" netty_smc_"));
        return series;
    }

    private static double valueOf(Metric metric) {
        return metric instanceof Counter counter
                ? counter.getValue()
                : metric instanceof Gauge gauge ? gauge.getValue() : ((Summary) metric).getSampleCount();
    }

    private static List<String> micrometersSeries() throws IOException {
        PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        new SmcMetrics().bindTo(registry);
        List<String> series = List.copyOf(parse(registry.scrape()).keySet());
        assertThat(series).hasSize(registry.getMeters().size());
        return series;
    }

    private static Peer startBusyAgent() {
        Peer service = Agent.start();
        service.run(there -> {
            Pair pair = Pair.connect(there, there).exchange(1);
            Agent.awaitCount("OPEN_ON_SHARED_MEMORY", 2);
            pair.exchange(1000);
        });
        return service;
    }

    @Test
    void theStatusCommandPrintsThem() throws Exception {
        try (Peer service = startBusyAgent()) {
            String pid = Long.toString(service.pid());

            Map<String, Double> series = parse(Tool.AGENT_JAR.run(0, List.of(), "status", pid, "--prometheus"));

            assertThat(series.keySet())
                    .allMatch(key -> key.contains("pid=" + pid))
                    .map(key -> key.replaceFirst(", pid=\\d+|pid=\\d+(, )?", ""))
                    .containsExactlyInAnyOrderElementsOf(micrometersSeries());
            assertThat(series)
                    .containsEntry("GAUGE netty_smc_enabled{pid=" + pid + '}', 1.0)
                    .containsEntry("GAUGE netty_smc_connections{path=shared_memory, pid=" + pid + '}', 2.0)
                    .containsEntry("SUMMARY netty_smc_upgrades_seconds{pid=" + pid + '}', 2.0);
        }
    }

    @FullOnly
    @Test
    void twoCopiesInOneProcessMakeOnePage() throws Exception {
        try (Peer service = startBusyAgent().use(() -> Node.smc())) {
            String page = Tool.STATUS.run(0, List.of(), Long.toString(service.pid()), "--prometheus");

            assertThat(parse(page)).hasSize(2 * micrometersSeries().size());
            assertThat(page).containsOnlyOnce("# TYPE netty_smc_connections ");
        }
    }

    /** A timer is two counters there. */
    @FullOnly
    @Test
    void theJmxExporterGivesThemWithTheManualsRules() throws Exception {
        String manual = Files.readString(Checkout.ROOT.resolve("docs/monitoring.md"));
        String yaml = manual.split("```yaml\n", 2)[1].split("```", 2)[0];
        List<String> expected = micrometersSeries().stream()
                .filter(key -> !key.contains("_upgrades_"))
                .toList();
        try (Peer service = startBusyAgent()) {
            eventually(() -> assertThat(parse(service.get(there -> scrapeByJmx(yaml))))
                    .containsKeys(expected.toArray(String[]::new))
                    .hasSize(expected.size() + 2)
                    .containsEntry("GAUGE netty_smc_connections{path=shared_memory}", 2.0)
                    .containsEntry("COUNTER netty_smc_upgrades_seconds_count_total{}", 2.0));
        }
    }

    private static String scrapeByJmx(String yaml) throws Exception {
        PrometheusRegistry registry = new PrometheusRegistry();
        new JmxCollector(yaml).register(registry);
        ByteArrayOutputStream page = new ByteArrayOutputStream();
        PrometheusTextFormatWriter.create().write(page, registry.scrape());
        return page.toString(UTF_8);
    }

    @FullOnly
    @Test
    void theAgentPutsThemInAProgramsGlobalRegistry() throws Exception {
        String withoutOurs = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> entry.matches(".*/(test-classes|[^/]*(micrometer|prometheus)[^/]*jar)"))
                .collect(joining(File.pathSeparator));
        List<String> expected = micrometersSeries();

        byte[] page = Commands.run(
                "timeout",
                "60",
                Launchers.JAVA,
                Checkout.AGENT_FLAG + "=upgrade=off",
                "-cp",
                withoutOurs,
                Program.class.getName(),
                Integer.toString(expected.size()));

        assertThat(parse(new String(page, UTF_8)))
                .containsOnlyKeys(expected)
                .containsEntry("GAUGE netty_smc_enabled{}", 0.0);
    }

    /** It knows nothing of the transport. */
    static final class Program {
        public static void main(String[] args) throws InterruptedException {
            PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
            Metrics.addRegistry(registry);
            while (registry.getMeters().size() < Integer.parseInt(args[0])) {
                Thread.sleep(10);
            }
            System.gc(); // Micrometer drops what it alone refers to.
            System.out.print(registry.scrape());
        }
    }
}
