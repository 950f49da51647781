package io.nettysmc.benchmarks.worker;

import static java.util.Objects.requireNonNull;

import io.nettysmc.benchmarks.load.Client;
import io.nettysmc.benchmarks.load.Round;
import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Server;
import io.nettysmc.benchmarks.load.Stock;
import io.nettysmc.benchmarks.load.Transport;
import io.nettysmc.benchmarks.load.aeron.AeronClient;
import io.nettysmc.benchmarks.load.aeron.AeronServer;
import io.nettysmc.benchmarks.load.blocking.SelectorServer;
import io.nettysmc.benchmarks.load.blocking.SocketClient;
import io.nettysmc.benchmarks.load.blocking.SocketServer;
import io.nettysmc.benchmarks.load.blocking.StockEnds;
import io.nettysmc.benchmarks.load.netty.GrpcClient;
import io.nettysmc.benchmarks.load.netty.GrpcServer;
import io.nettysmc.benchmarks.load.netty.NettyClient;
import io.nettysmc.benchmarks.load.netty.NettyServer;
import io.nettysmc.benchmarks.load.netty.Starter;
import io.nettysmc.benchmarks.load.verbs.VerbsClient;
import io.nettysmc.benchmarks.load.verbs.VerbsServer;
import io.nettysmc.benchmarks.worker.Protocol.Command;
import io.nettysmc.benchmarks.worker.Protocol.Outcome;
import io.nettysmc.benchmarks.worker.Protocol.Ready;
import io.nettysmc.benchmarks.worker.Protocol.Setup;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.InvocationTargetException;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * One end of one case, which follows the {@link Protocol}. Its arguments are {@code client} or {@code server}, and the
 * server's host.
 */
public final class Worker {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));

    private Worker() {}

    public static void main(String[] args) {
        try {
            new Worker().work(args[0].equals("server"), args[1]);
            System.exit(0);
        } catch (Throwable failure) {
            boolean wrapped = failure instanceof ExecutionException || failure instanceof InvocationTargetException;
            Throwable cause = wrapped ? failure.getCause() : failure;
            System.out.println(Protocol.FAILURE + cause);
            System.exit(1);
        }
    }

    private void work(boolean server, String host) throws Exception {
        Setup setup = Protocol.JSON.fromJson(input.readLine(), Setup.class);
        if (setup == null) {
            return;
        }
        String address = setup.address();
        if (server) {
            serve(newServer(setup, host), host);
        } else if (address != null) {
            drive(newClient(setup, host, address), setup);
        } else {
            throw new IllegalArgumentException("A client needs its server's address");
        }
    }

    private static Server newServer(Setup setup, String host)
            throws IOException, InterruptedException, ReflectiveOperationException {
        Stock stock = setup.scenario().stock();
        if (stock != null) {
            return StockEnds.serve(stock, host);
        }
        if (setup.transport() == Transport.AERON) {
            return new AeronServer(setup.scenario());
        }
        if (setup.transport().isBlocking()) {
            return setup.scenario().pattern() == Scenario.Pattern.PING_PONG_ON_POOL
                    ? new SelectorServer(setup.scenario(), host)
                    : new SocketServer(setup.scenario(), host);
        }
        if (setup.transport().isVerbs()) {
            return new VerbsServer(setup.transport(), setup.scenario(), host);
        }
        return setup.scenario().pattern().isGrpc()
                ? new GrpcServer(setup.transport(), setup.scenario(), host)
                : new NettyServer(setup.transport(), setup.scenario(), host);
    }

    private static Client newClient(Setup setup, String host, String address)
            throws IOException, InterruptedException, ExecutionException, ReflectiveOperationException {
        Stock stock = setup.scenario().stock();
        if (stock != null) {
            return StockEnds.connect(stock, setup.scenario(), host, address);
        }
        if (setup.transport() == Transport.AERON) {
            return new AeronClient(setup.scenario(), address);
        }
        if (setup.transport().isBlocking()) {
            return SocketClient.of(setup.scenario(), host, address);
        }
        if (setup.scenario().pattern() == Scenario.Pattern.START) {
            return new Starter(setup.transport(), host, address);
        }
        if (setup.transport().isVerbs()) {
            return new VerbsClient(setup.transport(), setup.scenario(), host, address);
        }
        return setup.scenario().pattern().isGrpc()
                ? new GrpcClient(setup.transport(), setup.scenario(), host, address)
                : NettyClient.connect(setup.transport(), setup.scenario(), host, address);
    }

    private void serve(Server server, String host) throws IOException {
        Ready ready = new Ready(server.address());
        reply(ready);
        Usage before = Usage.NONE;
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            switch (Protocol.JSON.fromJson(line, Command.class).step()) {
                case BEGIN -> {
                    before = Usage.now();
                    server.beginRound();
                    reply(ready);
                }
                case COLLECT -> collect();
                case END -> {
                    server.endRound();
                    reply(Usage.now().minus(before));
                }
                case DESCRIBE -> reply(RdmaEnd.here(InetAddress.getByName(host)));
                case RUN -> throw new IllegalArgumentException("A server cannot " + line);
            }
        }
    }

    private void drive(Client client, Setup setup) throws IOException, InterruptedException, ExecutionException {
        reply(new Ready(""));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            Command command = Protocol.JSON.fromJson(line, Command.class);
            switch (command.step()) {
                case RUN -> reply(run(client, command, setup));
                case COLLECT -> collect();
                case BEGIN, END, DESCRIBE -> throw new IllegalArgumentException("A client cannot " + line);
            }
        }
    }

    private static Outcome run(Client client, Command command, Setup setup)
            throws IOException, InterruptedException, ExecutionException {
        client.use(requireNonNull(command.scenario()));
        Round round = new Round(command.nanos(), command.paced());
        boolean kernel = setup.transport() == Transport.KERNEL;
        if (kernel) {
            KernelSmc.setAutocorking(setup.scenario().autocorking());
        }
        Usage before = Usage.now();
        try {
            client.run(round).get(command.nanos() + PATIENCE_NANOS, TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
            throw new IllegalStateException("The round stalled on " + client.paths(), e);
        }
        Usage usage = Usage.now().minus(before);
        List<String> paths = client.paths();
        if (kernel) {
            // A socket that has fallen back to TCP looks the same to its program.
            long carried = usage.counters().getOrDefault(KernelSmc.BYTES_SENT, 0L);
            paths = carried >= round.operations() * setup.scenario().size() ? List.of(Transport.KERNEL.name()) : paths;
        } else if (setup.transport() == Transport.AGENT) {
            paths = List.of(EngineCounters.pathOf(usage));
        } else if (setup.transport().isAgent() && setup.scenario().pattern() != Scenario.Pattern.START) {
            paths = EngineCounters.paths();
        }
        return new Outcome(
                round.operations(),
                round.nanos(),
                Protocol.pack(round.latencies()),
                paths,
                client.fallback(),
                client.upgradedIdleConnections(),
                requireNonNull(new File("/proc/self/fd").list()).length,
                usage);
    }

    private static void collect() {
        System.gc();
        reply(new Ready(""));
    }

    private static void reply(Object message) {
        System.out.println(Protocol.REPLY + Protocol.JSON.toJson(message));
    }
}
