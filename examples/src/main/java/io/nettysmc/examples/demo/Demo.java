package io.nettysmc.examples.demo;

import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcSocketChannel;
import io.nettysmc.examples.EchoClient;
import io.nettysmc.examples.HttpClient;
import io.nettysmc.examples.Transport;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs the example clients against {@link DemoServers}, and fails unless SMC takes the expected path. */
@Command(name = "demo", showDefaultValues = true)
public final class Demo implements Callable<Integer> {
    static final String PORTS_PREFIX = "Listening on ports ";

    @Option(names = "--host", description = "The servers' address.")
    private String host = "127.0.0.1";

    @Option(names = "--ports", split = ",", description = "The ports of servers that already run.")
    private int[] ports = {};

    @Option(names = "--expect", description = "The path that SMC must take.")
    private DataPath expected = DataPath.SHARED_MEMORY;

    @Option(names = "--round-millis", description = "The length of each timed round.")
    private long roundMillis = 300;

    public static void main(String[] args) {
        System.exit(new CommandLine(new Demo())
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    command.getErr().println("The demo failed: " + failure);
                    return 1;
                })
                .execute(args));
    }

    @Override
    public Integer call() throws Exception {
        if (ports.length > 0) {
            DemoServers.checkPorts(ports);
            compare();
            return 0;
        }
        Process servers = startServers();
        try {
            System.out.println("Started the example servers in a second JVM, process " + servers.pid() + ".");
            ports = readPorts(servers);
            compare();
            return 0;
        } finally {
            servers.destroyForcibly().waitFor();
        }
    }

    private Process startServers() throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), DemoServers.class.getName()));
        command.addAll(List.of("--child", "--host", host));
        return new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    private static int[] readPorts(Process servers) throws IOException {
        String line = servers.inputReader(StandardCharsets.UTF_8)
                .lines()
                .filter(candidate -> candidate.startsWith(PORTS_PREFIX))
                .findFirst()
                .orElseThrow(() -> new IOException("The servers did not start"));
        return Arrays.stream(line.substring(PORTS_PREFIX.length()).split(","))
                .mapToInt(Integer::parseInt)
                .toArray();
    }

    private void compare() throws Exception {
        EventLoopGroup smc = Transport.SMC.newGroup();
        EventLoopGroup epoll = Transport.EPOLL.newGroup();
        try {
            List<Comparison> rows = List.of(
                    row(
                            "Echo, 64 B",
                            EchoClient.connect(Transport.SMC, smc, address(0), 64),
                            EchoClient.connect(Transport.EPOLL, epoll, address(2), 64)),
                    row(
                            "Echo, 64 KiB",
                            EchoClient.connect(Transport.SMC, smc, address(0), 65536),
                            EchoClient.connect(Transport.EPOLL, epoll, address(2), 65536)),
                    row(
                            "HTTP GET",
                            HttpClient.connect(Transport.SMC, smc, address(1)),
                            HttpClient.connect(Transport.EPOLL, epoll, address(3))));
            long roundNanos = TimeUnit.MILLISECONDS.toNanos(roundMillis);
            System.out.println("Warming up both transports...\n");
            for (Comparison row : rows) {
                row.warmUp(expected, roundNanos);
            }
            System.out.println(Comparison.HEADING);
            for (Comparison row : rows) {
                System.out.println(row.measure(expected, roundNanos));
            }
            System.out.println("\nEvery response was checked, byte for byte. Times are medians of alternating rounds.");
        } finally {
            epoll.shutdownGracefully(0, 5, TimeUnit.SECONDS).sync();
            smc.shutdownGracefully(0, 5, TimeUnit.SECONDS).sync();
        }
    }

    private static Comparison row(String name, Channel smc, Channel epoll) {
        return new Comparison(name, (SmcSocketChannel) smc, epoll);
    }

    private InetSocketAddress address(int index) {
        return new InetSocketAddress(host, ports[index]);
    }
}
