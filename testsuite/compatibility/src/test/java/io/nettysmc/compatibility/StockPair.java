package io.nettysmc.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsupport.Checkout;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * A server and a client of testsuite/systems, under the agent. The client keeps up a load, and fails at the first error
 * or wrong byte. What goes by TCP is counted by the kernel, with its headers, so the agent cannot overlook any.
 */
final class StockPair implements AutoCloseable {
    /** They carry about 80 MiB. The first few go by TCP, while a new JVM loads the engine and opens its fabric. */
    private static final int ECHOES = 4000;

    private static final int BATCH = 500;

    /** Long enough for the downloads of a first run. */
    private static final Duration BUILD_DEADLINE = Duration.ofMinutes(15);

    /** The seventh number in that line counts the bytes of all IPv4 packets that the namespace has received. */
    private static final String PRINT_OCTETS = "grep '^IpExt: [0-9]' /proc/net/netstat | cut -d' ' -f8";

    private static final String STATUS =
            Child.tool("java") + " -XX:TieredStopAtLevel=1 -jar '" + Checkout.AGENT_JAR + "' $PPID ";

    /** What the agent is expected to say. */
    private static final String NOTICE = "smc-agent: .*(hooked|kill switch|allowed again).*";

    private final Places places;
    private final Child server;
    private final Child client;
    private final long octetsAtStart;

    /** The server's address, the commands that take each end to its namespaces, and the flags of both. */
    record Places(String host, List<String> atServer, List<String> atClient, List<String> flags) {}

    StockPair(String serverSystem, String clientSystem, Places places) throws IOException, InterruptedException {
        this.places = places;
        ClassPath clientClassPath = classPathOf(clientSystem);
        server = start(places.atServer, classPathOf(serverSystem), serverSystem, places.host);
        try {
            String port = server.port();
            octetsAtStart = octetsAt(server);
            client = start(places.atClient, clientClassPath, clientSystem, places.host, port);
        } catch (IOException | AssertionError e) {
            server.close();
            throw e;
        }
    }

    private static ClassPath classPathOf(String system) throws IOException, InterruptedException {
        List<String> script = List.of(Checkout.ROOT + "/testsuite/systems/class-path", system);
        return ClassPath.parse(new Child(BUILD_DEADLINE, script).succeeds().out());
    }

    private Child start(List<String> launcher, ClassPath classPath, String... arguments) throws IOException {
        List<String> all = new ArrayList<>(places.flags);
        all.add("systems.Main");
        all.addAll(List.of(arguments));
        return Agent.java(launcher, classPath, all.toArray(String[]::new));
    }

    /**
     * Of the first {@link #ECHOES}, under a tenth must go by TCP. Then each end's kill switch goes off and on. The
     * {@code fabric} is named as in the agent's report.
     */
    void assertMovesAndObeysTheSwitch(String fabric) throws IOException, InterruptedException {
        long payload = payloadAfter(ECHOES);
        double share = (double) (octets() - octetsAtStart) / payload;
        System.out.printf("%.1f%% of %d MiB went by TCP%n", 100 * share, payload >> 20);
        assertThat(share).as("the share by TCP, since the start").isLessThan(0.1);

        List<String> logged = logs();
        for (Child end : List.of(server, client)) {
            shell(end, STATUS + "--off");
            assertThat(tcpShareOfNextBatch()).as("the share by TCP, while off").isGreaterThan(0.9);
            shell(end, STATUS + "--on");
            while (tcpShareOfNextBatch() >= 0.1) {
                // If the connections never move again, the JVMs' deadline ends this.
                System.out.println("Still on TCP");
            }
        }
        // Some clients hide a broken connection by making another, and only their logs tell.
        assertThat(logs()).isEqualTo(logged);

        client.ask("exit");
        assertThat(Agent.reported(client.succeeds(), fabric)).isGreaterThan(payload / 2);
    }

    /** The warnings and errors of both ends, without the agent's notices. */
    private List<String> logs() throws IOException {
        return (server.output().err() + client.output().err())
                .lines()
                .filter(line -> !line.matches(NOTICE))
                .toList();
    }

    /** Runs a command in that end's namespaces, and returns its output. */
    private static String shell(Child end, String command) throws IOException {
        String answer = end.ask(command);
        assertThat(answer).as("the status and output of %s", command).startsWith("0 ");
        return answer.substring(2);
    }

    private double tcpShareOfNextBatch() throws IOException {
        long octets = octets();
        long before = payloadAfter(0);
        long payload = payloadAfter(BATCH) - before;
        return (double) (octets() - octets) / payload;
    }

    /** The bytes of all requests and answers, once that many more echoes have come. */
    private long payloadAfter(int echoes) throws IOException {
        return 2 * Long.parseLong(client.ask(Integer.toString(echoes)));
    }

    private long octets() throws IOException {
        return octetsAt(server) + (places.atServer.equals(places.atClient) ? 0 : octetsAt(client));
    }

    private static long octetsAt(Child end) throws IOException {
        return Long.parseLong(shell(end, PRINT_OCTETS));
    }

    @Override
    public void close() throws IOException {
        try (server) {
            client.close();
        }
    }
}
