package io.nettysmc.benchmarks.report;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import io.nettysmc.benchmarks.plan.Workload;
import io.nettysmc.benchmarks.run.Measurement;
import io.nettysmc.benchmarks.run.Settings;
import io.nettysmc.benchmarks.worker.Machine;
import io.nettysmc.benchmarks.worker.RdmaEnd;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The results of a run. Its tables and JSON are rewritten after each workload, so that an interrupted run has them. */
public final class Report {
    private static final Gson JSON =
            new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create();

    private final List<Section> sections = new ArrayList<>();
    private final String started = Instant.now().toString();
    private final Machine machine = Machine.here();
    private final Settings settings;
    private final Map<String, RdmaEnd> hosts;
    private final Path folder;
    private final boolean counters;

    private record Document(
            String started, Machine machine, Map<String, RdmaEnd> hosts, Settings settings, List<Section> workloads) {}

    /**
     * Only a run on RDMA has {@code hosts}. With {@code counters}, the tables have the engine's counters, which the
     * JSON always has.
     */
    public Report(Settings settings, Map<String, RdmaEnd> hosts, Path folder, boolean counters) throws IOException {
        this.settings = settings;
        this.hosts = hosts;
        this.folder = Files.createDirectories(folder);
        this.counters = counters;
    }

    public String heading() {
        return hosts.isEmpty() ? machine.describe() + "\n" : Tables.hosts(hosts);
    }

    /** Adds a workload, and returns its table. */
    public String add(Workload workload, List<Measurement> measurements) throws IOException {
        Section section = Section.of(workload, measurements, settings.fabric() == workload.fabric());
        sections.add(section);
        StringBuilder tables = new StringBuilder(heading()).append('\n').append(targets());
        sections.forEach(each -> tables.append('\n').append(Tables.section(each, counters)));
        Files.writeString(folder.resolve("results.md"), tables);
        Files.writeString(
                folder.resolve("results.json"), JSON.toJson(new Document(started, machine, hosts, settings, sections)));
        return Tables.section(section, counters);
    }

    /** Java needs fonts for this, which a server may lack. The run's other files are complete without it. */
    public void drawCharts() throws IOException {
        try {
            Charts.write(sections, machine, folder);
        } catch (LinkageError | InternalError | RuntimeException e) {
            System.err.println("The charts could not be drawn. Install fontconfig and a font: " + e);
        }
    }

    /** The table of all targets, and that of the stock systems. */
    public String targets() {
        return SystemsTable.of(sections) + Tables.targets(sections);
    }

    public int failedCases() {
        return sections.stream().mapToInt(section -> section.failures().size()).sum();
    }
}
