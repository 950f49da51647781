package io.nettysmc.benchmarks.load.netty;

import io.nettysmc.benchmarks.load.Client;
import io.nettysmc.benchmarks.load.Round;
import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Transport;
import io.nettysmc.channel.DataPath;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Starts one JVM after another, each with this one's agent, if any, and for a single exchange. */
public final class Starter implements Client {
    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private final List<String> command = new ArrayList<>();

    public Starter(Transport transport, String host, String address) {
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(flag -> flag.startsWith("-javaagent:") || flag.startsWith("--enable-native-access"))
                .forEach(command::add);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Starter.class.getName()));
        command.addAll(List.of(transport.name(), host, address));
    }

    /** The JVM that is timed. */
    public static void main(String[] args) {
        try {
            NettyClient.connect(Transport.valueOf(args[0]), Scenario.of(Scenario.Pattern.START, 64), args[1], args[2])
                    .run(new Round(0, false))
                    .get(1, TimeUnit.MINUTES);
            Runtime.getRuntime().halt(0);
        } catch (Exception e) {
            System.out.println(e);
            Runtime.getRuntime().halt(1);
        }
    }

    @Override
    public Future<?> run(Round round) {
        return thread.submit(() -> {
            long start = round.begin();
            do {
                Process process =
                        new ProcessBuilder(command).redirectErrorStream(true).start();
                List<String> lines = process.inputReader().lines().toList();
                if (process.waitFor() != 0 || lines.stream().anyMatch(line -> line.contains("stays on TCP"))) {
                    throw new IOException("A new JVM has failed: " + lines);
                }
                long now = System.nanoTime();
                round.record(now - start);
                start = now;
            } while (!round.isOver(start));
            round.end();
            return round;
        });
    }

    @Override
    public List<String> paths() {
        return List.of(DataPath.TCP.name());
    }
}
