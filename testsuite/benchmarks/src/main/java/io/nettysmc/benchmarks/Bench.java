package io.nettysmc.benchmarks;

import static java.util.Objects.requireNonNullElse;

import io.netty.channel.uring.IoUring;
import io.nettysmc.benchmarks.load.Transport;
import io.nettysmc.benchmarks.plan.AgentWorkloads;
import io.nettysmc.benchmarks.plan.BackPressureWorkloads;
import io.nettysmc.benchmarks.plan.ContainerWorkloads;
import io.nettysmc.benchmarks.plan.LeadingWorkloads;
import io.nettysmc.benchmarks.plan.PeerWorkloads;
import io.nettysmc.benchmarks.plan.RdmaWorkloads;
import io.nettysmc.benchmarks.plan.SocketWorkloads;
import io.nettysmc.benchmarks.plan.StandInWorkloads;
import io.nettysmc.benchmarks.plan.SystemWorkloads;
import io.nettysmc.benchmarks.plan.TrafficWorkloads;
import io.nettysmc.benchmarks.plan.Workload;
import io.nettysmc.benchmarks.report.Report;
import io.nettysmc.benchmarks.run.Containers;
import io.nettysmc.benchmarks.run.Jvms;
import io.nettysmc.benchmarks.run.RdmaEnds;
import io.nettysmc.benchmarks.run.Runner;
import io.nettysmc.benchmarks.run.Settings;
import io.nettysmc.benchmarks.run.WorkerServer;
import io.nettysmc.benchmarks.worker.RdmaEnd;
import io.nettysmc.channel.DataPath;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The command line of {@code ./smc bench}. */
@Command(
        name = "./smc bench",
        description = "Measures SMC beside Netty's other transports. See docs/performance.md.",
        footer = "%nThe exit status is 1 if a case failed or took the wrong path, but 0 for a missed target.",
        abbreviateSynopsis = true,
        usageHelpWidth = 110,
        sortOptions = false)
public final class Bench implements Callable<Integer> {
    private static final String DEFAULT = " Default: ${DEFAULT-VALUE}.";
    /** The address of the stand-in's first device. */
    private static final String STAND_IN_HOST = "10.99.0.1";

    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    private CommandSpec spec;

    @Parameters(
            paramLabel = "WORKLOAD",
            description = "Names from --list, or the part before a slash. Default: all but systems.")
    private List<String> selectors = new ArrayList<>();

    @Option(names = "--list", description = "List the workloads.")
    private boolean list;

    @Option(
            names = "--rdma",
            description = "Use the RDMA workloads: in the lab, or on the adapter that has the address of --host.")
    private boolean rdma;

    @Option(names = "--stand-in", description = "Profile RDMA at native speed, on the stand-in for libibverbs.")
    private boolean standIn;

    @Option(names = "--transports", split = ",", paramLabel = "NAME", description = "Of ${COMPLETION-CANDIDATES}.")
    private List<Transport> transports = new ArrayList<>();

    @Option(names = "--repeats", paramLabel = "N", description = "Rounds of each case, in each fork." + DEFAULT)
    private int repeats = 15;

    @Option(names = "--forks", paramLabel = "N", description = "Times to run it all in new JVMs." + DEFAULT)
    private int forks = 1;

    @Option(names = "--duration", paramLabel = "SECONDS", description = "The length of a round." + DEFAULT)
    private double duration = 0.2;

    @Option(
            names = "--warmup",
            paramLabel = "SECONDS",
            description = "The longest warm-up of a case; gRPC gets six times that, and a system five." + DEFAULT)
    private double warmUp = 8;

    @Option(names = "--rate", paramLabel = "N", description = "Requests a second, in the workload paced." + DEFAULT)
    private int rate = 1000;

    @Option(names = "--jvm", paramLabel = "FLAG", description = "A flag for each JVM. {name} becomes the JVM's name.")
    private List<String> flags = new ArrayList<>();

    @Option(names = "--wrap", split = " +", paramLabel = "WORD", description = "A command to put before each java.")
    private List<String> wrapper = new ArrayList<>();

    @Option(names = "--counters", description = "Show the SMC engine's counters, per operation.")
    private boolean counters;

    @Option(names = "--output", paramLabel = "FOLDER", description = "Default: testsuite/benchmarks/target/results.")
    private Path output = Path.of(System.getProperty("smc.project", ""), "testsuite/benchmarks/target/results");

    @Option(
            names = "--host",
            paramLabel = "ADDRESS",
            description = "The address of this host's servers. Default: loopback, or all with --listen.")
    private @Nullable String host;

    @Option(names = "--listen", description = "Run the servers for another host. Anyone who can connect may use them.")
    private boolean listen;

    @Option(
            names = "--peer",
            paramLabel = "HOST",
            description = "Measure RDMA and TCP to a host that runs --listen. Give the address of its adapter.")
    private @Nullable String peer;

    @Option(names = "--port", paramLabel = "PORT", description = "The port of --listen." + DEFAULT)
    private int port = 8099;

    @Option(
            names = "--expect",
            paramLabel = "PATH",
            description = "The path that SMC must take. Default: SHARED_MEMORY, or RDMA with an option for that.")
    private @Nullable DataPath expected;

    @Option(names = "--help", usageHelp = true, description = "Show this help.")
    boolean help;

    public static void main(String[] args) {
        System.setProperty("java.awt.headless", "true"); // The charts need no display.
        System.exit(commandLine().execute(args));
    }

    static CommandLine commandLine() {
        return new CommandLine(new Bench())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setOverwrittenOptionsAllowed(true)
                .setParameterExceptionHandler((failure, args) -> {
                    failure.getCommandLine().getErr().println(failure.getMessage() + "; see ./smc bench --help");
                    return CommandLine.ExitCode.USAGE;
                })
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    command.getErr().println("The benchmarks failed: " + failure);
                    return 1;
                });
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        checkOptions();
        PrintWriter out = spec.commandLine().getOut();
        if (fabric() == DataPath.RDMA) {
            // On one host, shared memory would win.
            flags.add(0, "-Dio.nettysmc.fabrics=rdma");
        }
        Jvms jvms = new Jvms(wrapper, flags);
        if (list) {
            workloads().forEach(workload -> out.printf("%-24s %s%n", workload.name(), workload.title()));
            return 0;
        }
        if (listen) {
            new WorkerServer(jvms).serve(host, port);
            return 0;
        }
        Settings settings = new Settings(
                serversHost(),
                peer != null ? port : 0,
                fabric(),
                forks,
                repeats,
                (long) (duration * 1e9),
                (long) (warmUp * 1e9),
                jvms);
        return run(select(), settings, out);
    }

    private DataPath fabric() {
        boolean onRdma = rdma || standIn || listen || peer != null;
        return requireNonNullElse(expected, onRdma ? DataPath.RDMA : DataPath.SHARED_MEMORY);
    }

    private String serversHost() {
        return peer != null ? peer : requireNonNullElse(host, standIn ? STAND_IN_HOST : "127.0.0.1");
    }

    private int run(List<Workload> workloads, Settings settings, PrintWriter out)
            throws IOException, InterruptedException {
        Map<String, RdmaEnd> hosts = fabric() == DataPath.RDMA ? RdmaEnds.describe(settings) : Map.of();
        Report report = new Report(settings, hosts, output, counters);
        out.println(report.heading());
        for (int index = 0; index < workloads.size(); index++) {
            Workload workload = workloads.get(index);
            PrintWriter err = spec.commandLine().getErr();
            err.printf("[%d/%d] %s: ", index + 1, workloads.size(), workload.name());
            var measurements =
                    new Runner(settings, workload, () -> err.append('.').flush()).run();
            err.println();
            out.println(report.add(workload, measurements));
        }
        if (workloads.size() > 1) {
            out.println(report.targets());
        }
        report.drawCharts();
        out.println("The tables, JSON and charts are in " + output);
        if (report.failedCases() > 0) {
            out.println(report.failedCases() + " of the cases FAILED.");
            return 1;
        }
        return 0;
    }

    private void checkOptions() {
        require(repeats >= 1 && forks >= 1, "--repeats and --forks must be at least 1");
        require(duration >= 0.001 && duration <= 3600, "--duration must be from 0.001 to 3600");
        require(warmUp >= 0.001 && warmUp <= 3600, "--warmup must be from 0.001 to 3600");
        require(rate >= 1 && rate <= 1_000_000, "--rate must be from 1 to 1000000");
        require(port >= (listen ? 0 : 1) && port <= 65535, "--port must be from 1 to 65535");
        require(!listen || peer == null, "--listen is for one host, and --peer for the other");
        require(host == null || peer == null, "--peer names the servers' host, so leave out --host");
        require(!(rdma || standIn) || expected == null, "--rdma and --stand-in expect RDMA, so leave out --expect");
        require(!standIn || !(rdma || listen || peer != null), "--stand-in goes without --rdma, --listen and --peer");
    }

    private List<Workload> workloads() throws IOException, InterruptedException {
        if (rdma) {
            return RdmaWorkloads.all();
        }
        if (standIn) {
            return StandInWorkloads.all(rate);
        }
        if (peer != null) {
            return PeerWorkloads.all(rate);
        }
        List<Workload> all = new ArrayList<>(LeadingWorkloads.all());
        all.addAll(TrafficWorkloads.all(rate));
        all.addAll(BackPressureWorkloads.of(Transport.SMC));
        if (Jvms.hasAgent()) {
            all.addAll(BackPressureWorkloads.of(Transport.AGENT_EPOLL));
            all.addAll(AgentWorkloads.all());
            all.addAll(SocketWorkloads.all());
            all.addAll(SystemWorkloads.all());
        }
        String obstacle = Containers.obstacle();
        if (obstacle == null) {
            all.addAll(ContainerWorkloads.all());
        } else {
            spec.commandLine().getErr().println("Leaving out the containers. " + obstacle);
        }
        return all;
    }

    private List<Workload> select() throws IOException, InterruptedException {
        List<Workload> all = workloads();
        for (String selector : selectors) {
            require(
                    all.stream().anyMatch(workload -> workload.matches(selector)),
                    "There is no workload " + selector + ", only "
                            + all.stream().map(Workload::name).toList());
        }
        Set<Transport> wanted = transports.isEmpty() ? usableTransports() : EnumSet.copyOf(transports);
        List<Workload> workloads = all.stream()
                .filter(workload -> selectors.isEmpty()
                        ? !workload.matches(SystemWorkloads.FAMILY)
                        : selectors.stream().anyMatch(workload::matches))
                .map(workload -> workload.only(each -> wanted.contains(each.transport())))
                .filter(workload -> !workload.cases().isEmpty())
                .toList();
        require(!workloads.isEmpty(), "These workloads have no case for these transports");
        return workloads;
    }

    private Set<Transport> usableTransports() {
        Set<Transport> usable = EnumSet.allOf(Transport.class);
        if (!Jvms.hasKernelSmc()) {
            usable.remove(Transport.KERNEL);
        }
        if (fabric() != DataPath.RDMA) {
            usable.removeIf(Transport::isVerbs);
        }
        if (!IoUring.isAvailable()) {
            usable.remove(Transport.IO_URING);
            spec.commandLine().getErr().println("Leaving out io_uring: " + IoUring.unavailabilityCause());
        }
        return usable;
    }

    private void require(boolean condition, String complaint) {
        if (!condition) {
            throw new ParameterException(spec.commandLine(), complaint);
        }
    }
}
