package io.nettysmc.compatibility;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import app.Stock;
import app.sockets.ManySelectors;
import app.sockets.Mirror;
import app.sockets.Neighbours;
import app.sockets.Opening;
import app.sockets.Others;
import app.sockets.Races;
import app.sockets.ShortFile;
import app.sockets.Sleepers;
import app.sockets.Turnover;
import io.nettysmc.testsupport.Checkout;
import io.nettysmc.testsupport.FullOnly;
import io.nettysmc.testsupport.Needs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What the agent promises of the JDK's sockets, beyond the outcome of each call. */
@FullOnly
class JdkContractTest {
    private static final String VIRTUAL = "io.nettysmc.compatibility.Jdk#withVirtualThreads";
    private static final String AGENT = Checkout.AGENT_FLAG + "=upgradeThreshold=0,report=true";
    private static final String MIRROR = Mirror.class.getName();
    private static final String SMALL_RINGS = "-Dio.nettysmc.ringSize=16k";
    private static final String MOVED = "OPEN_ON_SHARED_MEMORY";

    @ParameterizedTest
    @MethodSource(Jdk.EACH)
    void aBlockedThreadSleeps(Jdk jdk) throws Exception {
        assertSleep(jdk, "platform", 10);
    }

    /** There is one carrier, so a thread that pinned it would keep the next from starting. */
    @ParameterizedTest
    @MethodSource(VIRTUAL)
    void tenThousandVirtualThreadsSleepAndPinNoCarrier(Jdk jdk) throws Exception {
        Needs.command("The hard limit on descriptors is below 12,000", "sh", "-c", "ulimit -n 12000");
        assertSleep(jdk, "virtual", 10_000);
    }

    private static void assertSleep(Jdk jdk, String threads, int count) throws Exception {
        String[] flags = {
            "-Xmx1g",
            SMALL_RINGS,
            "-Dio.nettysmc.memoryBudget=2g",
            "-Djdk.virtualThreadScheduler.parallelism=1",
            "-Djdk.virtualThreadScheduler.maxPoolSize=1"
        };
        try (Child server = run(jdk, flags, MIRROR, threads)) {
            Output output = run(jdk, flags, Sleepers.class.getName(), threads, Integer.toString(count), server.port())
                    .succeeds();

            assertThat(output.text("started")).isEqualTo("true");
            assertThat(output.number("moved")).isEqualTo(count + 1);
            assertThat(output.number("switches")).isLessThan(Sleepers.QUIET_SWITCHES);
            assertThat(output.number("cpuMillis")).isLessThan(Sleepers.QUIET_CPU_MILLIS);
            assertThat(output.text("blocked")).isEqualTo("true");
            assertThat(output.number("woken")).isEqualTo(count);
        }
    }

    /** Netty's epoll holds a carrier for each loop, with the agent or without. */
    @ParameterizedTest
    @MethodSource(VIRTUAL)
    void nettysLoopsOnVirtualThreadsMove(Jdk jdk) throws Exception {
        String[] flags = {"-Dvirtual=true", "-Djdk.virtualThreadScheduler.parallelism=4"};
        for (String transport : List.of("nio", "epoll")) {
            try (Child server = run(jdk, flags, Stock.class.getName(), transport)) {
                Output client = run(jdk, flags, Stock.class.getName(), transport, server.port())
                        .succeeds();

                assertThat(client.text("exact")).isEqualTo("true");
                assertThat(Agent.reported(client, "shared_memory")).isGreaterThan(2_000_000);
            }
        }
    }

    /** No thread of either program is in the socket while the counters change. */
    @ParameterizedTest
    @MethodSource(Jdk.EACH)
    void anIdleConnectionMovesReturnsAndNoticesItsPeersClose(Jdk jdk) throws Exception {
        try (SocketPair pair = new SocketPair(jdk, List.of(AGENT), List.of(AGENT))) {
            for (Opening opening : Opening.values()) {
                pair.play("open platform " + opening + ' ' + opening);
                awaitMoved(pair, 1);

                pair.play("switch client off");
                awaitMoved(pair, 0);
                pair.play("switch client on");
                pair.play("move");

                pair.play("server a write 100 STREAM -1 then close");
                pair.awaitCounter("server", MOVED, 0);
                assertThat(pair.play("client a readOnce 200 STREAM 1")).isEqualTo("100");
                assertThat(pair.play("client a readOnce 200 STREAM 1")).isEqualTo("-1");
            }
        }
    }

    private static void awaitMoved(SocketPair pair, int connections) throws IOException {
        pair.awaitCounter("client", MOVED, connections);
        pair.awaitCounter("server", MOVED, connections);
    }

    @ParameterizedTest
    @MethodSource(Jdk.EACH)
    void busyThreadsLoseNothingToClosesOrTheKillSwitch(Jdk jdk) throws Exception {
        for (String threads : jdk.hasVirtualThreads() ? List.of("platform", "virtual") : List.of("platform")) {
            try (Child server = run(jdk, MIRROR, threads);
                    Child client = run(jdk, Races.class.getName(), threads, server.port())) {
                for (int round = 0; round < 30; round++) {
                    client.ask("go on");
                    long clientPid = Long.parseLong(client.ask("go on"));
                    long pid = round % 2 == 0 ? clientPid : server.output().number("pid");
                    Agent.setSwitch(pid, true);
                    Agent.setSwitch(pid, false);
                }
                client.ask("stop");

                assertThat(Agent.reported(client.succeeds(), "shared_memory")).isGreaterThan(10_000_000);
            }
        }
    }

    @ParameterizedTest
    @MethodSource(Jdk.EACH)
    void nothingIsLeftOfSocketsThatAreClosedOrCollected(Jdk jdk) throws Exception {
        int count = 2000;
        for (String ending : List.of("close", "abandon")) {
            // A thread's allocation buffer would count as used.
            Output output = run(jdk, "-XX:-UseTLAB", Turnover.class.getName(), Integer.toString(count), ending)
                    .succeeds();

            // A link, or a thread of the last connections, may come or go between the two looks.
            assertThat(List.of("descriptors", "threads", "mappings"))
                    .allSatisfy(name -> assertThat(output.number(name)).as(name).isLessThan(10));
            assertThat(output.number("heap")).isLessThan(100L * count);
        }
    }

    @ParameterizedTest
    @MethodSource(Jdk.EACH)
    void otherChannelsWorkAndStayWhereTheyAre(Jdk jdk) throws Exception {
        try (Child server = run(jdk, MIRROR, "platform")) {
            assertThat(run(jdk, Others.class.getName(), server.port())
                            .succeeds()
                            .number("upgrades"))
                    .isZero();
        }
    }

    @Test
    void aCallIsNotHeldUpByItsLoopsSleepOrSpin() throws Exception {
        try (Child server = run(Jdk.OWN, SMALL_RINGS, MIRROR, "platform")) {
            Output output = run(
                            Jdk.OWN,
                            SMALL_RINGS,
                            Neighbours.class.getName(),
                            server.port(),
                            server.output().text("pid"))
                    .succeeds();

            assertThat(output.text("written")).isEqualTo("true");
            assertThat(output.number("missed")).isZero();
        }
    }

    @ParameterizedTest
    @MethodSource(Jdk.EACH)
    void hundredsOfSelectorsHaveSocketsThatHaveMoved(Jdk jdk) throws Exception {
        Needs.command("The hard limit on descriptors is below 12,000", "sh", "-c", "ulimit -n 12000");
        String[] flags = {SMALL_RINGS, "-Dio.nettysmc.memoryBudget=2g"};
        for (String threads : jdk.hasVirtualThreads() ? List.of("platform", "virtual") : List.of("platform")) {
            try (Child server = run(jdk, flags, MIRROR, "platform")) {
                Output output = run(jdk, flags, ManySelectors.class.getName(), threads, server.port())
                        .succeeds();
                assertThat(output.number("echoed")).isEqualTo(2 * ManySelectors.COUNT);
                assertThat(output.number("moved")).isEqualTo(ManySelectors.COUNT + 1);
                assertThat(output.err()).doesNotContain("epoll_ctl");
            }
        }
    }

    @Test
    void aTransferEndsWhereItsFileDoes() throws Exception {
        try (Child server = run(Jdk.OWN, MIRROR, "platform")) {
            Output output =
                    run(Jdk.OWN, ShortFile.class.getName(), server.port()).succeeds();
            assertThat(output.number("sent")).isEqualTo(output.number("length")).isLessThan(output.number("size"));
        }
    }

    @Test
    void anUnknownJdkStaysOnTcpAndSaysSo(@TempDir Path patch) throws Exception {
        String number =
                Runtime.version().version().stream().map(String::valueOf).collect(joining("."));
        String constant = "\1\0" + (char) number.length();
        String file = "java/lang/VersionProps.class";
        Files.createDirectories(patch.resolve(file).getParent());
        Files.writeString(
                patch.resolve(file),
                Files.readString(Path.of(URI.create("jrt:/java.base/" + file)), ISO_8859_1)
                        .replace(constant + number, constant + "99" + number.substring(2)),
                ISO_8859_1);

        Output output = run(Jdk.OWN, "--patch-module=java.base=" + patch, "app.SelfEcho")
                .succeeds();

        assertThat(output.text("moved")).isEqualTo("false");
        assertThat(output.err().lines().filter(line -> line.contains("on TCP")))
                .singleElement()
                .asString()
                .contains("99");
        try (Child server = run(Jdk.OWN, "--patch-module=java.base=" + patch, MIRROR, "platform");
                Socket socket = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(server.port()))) {
            socket.getOutputStream().write(1);
            assertThat(socket.getInputStream().read()).isOne();
            String pid = server.output().text("pid");
            assertThat(Child.java("-jar", Checkout.AGENT_JAR.toString(), "status", pid)
                            .succeeds()
                            .out())
                    .containsPattern("NOT_TAKEN .*and this is 99");
        }
    }

    private static Child run(Jdk jdk, String... arguments) throws IOException {
        return run(jdk, new String[0], arguments);
    }

    private static Child run(Jdk jdk, String[] flags, String... arguments) throws IOException {
        return jdk.run(
                Duration.ofMinutes(5),
                List.of(),
                Stream.of(new String[] {AGENT}, flags, arguments)
                        .flatMap(Stream::of)
                        .toArray(String[]::new));
    }
}
