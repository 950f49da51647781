package io.nettysmc.benchmarks.plan;

import static io.nettysmc.benchmarks.load.Transport.KERNEL;
import static io.nettysmc.benchmarks.load.Transport.SMC;
import static io.nettysmc.benchmarks.load.Transport.VERBS_POLL;
import static io.nettysmc.benchmarks.load.Transport.VERBS_SLEEP;
import static io.nettysmc.benchmarks.plan.Workloads.OURS;
import static io.nettysmc.benchmarks.plan.Workloads.both;

import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Scenario.Pattern;
import io.nettysmc.channel.DataPath;
import java.util.List;

/** The workloads of {@code --rdma}, whose targets are counts and ratios that mean something even under emulation. */
public final class RdmaWorkloads {
    static final String UNCORKED = "smc-uncorked";
    /** One of a link's own messages may fall into a round. */
    static final Target ONE_REQUEST =
            Target.count("one work request per message", Metric.REQUESTS_PER_MESSAGE, OURS, 1.001);

    private static final String KERNEL_UNCORKED = "kernel-uncorked";
    private static final List<String> EITHER = List.of(SMC.toString(), UNCORKED);
    private static final List<String> BARE = List.of(VERBS_POLL.toString(), VERBS_SLEEP.toString());

    private static final List<String> LINUX = List.of(KERNEL.toString());
    private static final Target AHEAD = new Target("ahead of the kernel", Metric.RATE, OURS, LINUX, 1);
    private static final Target FEWER_REQUESTS =
            new Target("no more work requests than the kernel", Metric.WORK_REQUESTS, OURS, LINUX, 1);

    private RdmaWorkloads() {}

    public static List<Workload> all() {
        return List.of(
                stream(Scenario.of(Pattern.STREAM, 64)),
                pingPong(Scenario.of(Pattern.PING_PONG, 64)),
                bulk(Workloads.BULK));
    }

    static Workload onRdma(String name, String title, List<Case> cases, List<Target> targets) {
        return new Workload(name, title + ", on RDMA", Workload.Host.QUIET, DataPath.RDMA, cases, targets);
    }

    private static Workload stream(Scenario scenario) {
        return onRdma(
                "stream",
                "64 B writeAndFlush, one way",
                List.of(
                        both(SMC.toString(), SMC, scenario),
                        both(UNCORKED, SMC, scenario.withoutAutocorking()),
                        both(KERNEL.toString(), KERNEL, scenario),
                        both(KERNEL_UNCORKED, KERNEL, scenario.withoutAutocorking())),
                List.of(
                        AHEAD,
                        FEWER_REQUESTS,
                        new Target(
                                "ahead of the kernel without autocorking",
                                Metric.RATE,
                                List.of(UNCORKED),
                                List.of(KERNEL_UNCORKED),
                                1),
                        Target.count("at least 20 flushes per CDC", Metric.OPERATIONS_PER_CDC, OURS, 20),
                        new Target("4 times as fast as without autocorking", Metric.RATE, OURS, List.of(UNCORKED), 4)));
    }

    private static Workload pingPong(Scenario scenario) {
        return onRdma(
                "pingpong",
                "64 B ping-pong, one connection",
                List.of(
                        both(SMC.toString(), SMC, scenario),
                        both(UNCORKED, SMC, scenario.withoutAutocorking()),
                        both(KERNEL.toString(), KERNEL, scenario),
                        both(VERBS_POLL.toString(), VERBS_POLL, scenario),
                        both(VERBS_SLEEP.toString(), VERBS_SLEEP, scenario)),
                List.of(
                        AHEAD,
                        FEWER_REQUESTS,
                        new Target("p50 within 10% with autocorking and without", Metric.P50, EITHER, EITHER, 1.1),
                        ONE_REQUEST,
                        Target.count("no separate window update", Metric.WINDOW_UPDATES, OURS, 0),
                        new Target("p50 within 1.5 times the best bare loop", Metric.P50, OURS, BARE, 1.5)));
    }

    private static Workload bulk(Scenario scenario) {
        return onRdma(
                "bulk",
                "64 KiB writes, one way",
                Workloads.cases(scenario, SMC, KERNEL),
                List.of(AHEAD, FEWER_REQUESTS));
    }
}
