package io.nettysmc.testsuite.status;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.netty.util.NetUtil;
import io.nettysmc.channel.DataPath;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.linux.UserIds;
import io.nettysmc.engine.monitor.StatusMXBean;
import io.nettysmc.engine.monitor.StatusReport;
import io.nettysmc.engine.settings.DefaultBudget;
import io.nettysmc.testsuite.support.Agent;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.Scale;
import io.nettysmc.testsuite.support.Statuses;
import io.nettysmc.testsuite.support.Tool;
import io.nettysmc.testsuite.support.Waiting;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The command, from the jars alone, against services that were started with no flag for it. */
class StatusCommandTest {
    /** Used only in the service's JVM, where it holds a loop. */
    private static final CountDownLatch UNSTICK = new CountDownLatch(1);

    @AutoClose
    private final Node client = Node.smc().eager();

    @AutoClose
    private Peer service;

    private String status(int exitStatus, String... options) throws Exception {
        String[] arguments = Stream.concat(Stream.of(Long.toString(service.pid())), Stream.of(options))
                .toArray(String[]::new);
        return Tool.STATUS.run(exitStatus, List.of(), arguments);
    }

    private End connectOnSharedMemory() {
        End end = client.connect(service.get(Node::listen));
        end.awaitPath(DataPath.SHARED_MEMORY);
        return end;
    }

    @ParameterizedTest(name = "under the agent: {0}")
    @ValueSource(booleans = {false, true})
    void showsEachConnectionWithItsPathBytesAndRings(boolean agent) throws Exception {
        service = agent ? Agent.start() : Peer.start().use(() -> Node.smc().eager());
        End fast = connectOnSharedMemory();
        await(fast.send(1000));
        service.run(there -> {
            there.accept().awaitReceived(1000);
            there.end().setReading(false);
        });
        await(fast.send(64 * KIB));
        try (Node plain = Node.epoll()) {
            End slow = plain.connect(service.get(Node::listen));
            await(slow.send(300));
            service.run(there -> there.accept().awaitReceived(300));

            StatusReport report = Statuses.of(agent ? Tool.AGENT_JAR : Tool.STATUS, service);

            assertThat(report.pid()).isEqualTo(service.pid());
            assertThat(report.connections())
                    .extracting("remoteAddress", "path", "tcpBytesRead", "fabricBytesRead", "receiveRingUsed")
                    .containsExactlyInAnyOrder(
                            tuple(addressOf(fast), "SHARED_MEMORY", 0L, 1000L, 64L * KIB),
                            tuple(addressOf(slow), "TCP", 300L, 0L, 0L));
            assertThat(report.peers())
                    .singleElement()
                    .extracting("links", "ringMemory")
                    .containsExactly(1L, 512L * KIB);
            assertThat(report.groups())
                    .singleElement()
                    .extracting("memoryBudget")
                    .isEqualTo(service.get(there -> DefaultBudget.ofProcess().bytes()));
            assertThat(report.totals()).containsEntry("UPGRADES", 1L);
            assertThat(status(0))
                    .containsPattern(addressOf(fast) + " +SHARED_MEMORY +- +0 B +1000 B +25% of 256 KiB +0% of 256 KiB")
                    .containsPattern(addressOf(slow) + " +TCP +NO(T_YET|_ANSWER) +300 B")
                    .contains("Links: 1 on shared memory, 0 on RDMA", "1 upgrades", " MiB, shared");
        }
    }

    private static String addressOf(End end) {
        return NetUtil.toSocketAddressString(end.channel().localAddress());
    }

    @Test
    void aStuckLoopDelaysNoAnswerAndFollowsTheSwitchLater() throws Exception {
        service = Peer.start().use(() -> Node.smc().eager());
        End end = connectOnSharedMemory();
        service.run(there -> {
            there.accept().awaitPath(DataPath.SHARED_MEMORY);
            CountDownLatch stuck = new CountDownLatch(1);
            there.group().submit(() -> {
                stuck.countDown();
                return UNSTICK.await(Waiting.DEADLINE.toSeconds(), TimeUnit.SECONDS);
            });
            stuck.await();
        });

        assertThat(status(0)).containsPattern("1 +SHARED_MEMORY");
        assertThat(status(1, "--off")).contains("still on a fabric: 1");

        service.run(there -> UNSTICK.countDown());
        end.awaitPath(DataPath.TCP);
    }

    @Test
    void manyConnectionsFitAScreenUnlessAllAreAskedFor() throws Exception {
        int count = Scale.of(500, 10_000);
        service = Peer.start();
        InetSocketAddress address = service.get(there -> there.answering().listen());
        try (Node plain = Node.epoll()) {
            for (int i = 0; i < count; i++) {
                plain.connect(address);
            }
            plain.end().send(5000);
            plain.end().awaitReceived(5000);

            assertThat(status(0).lines())
                    .hasSizeLessThan(40)
                    .anyMatch(line -> line.contains(addressOf(plain.end())))
                    .contains("... and " + (count - 20) + " more, which --all lists");
            assertThat(status(0, "--all").lines().filter(line -> line.startsWith("127.")))
                    .hasSize(count);
            assertThat(Statuses.of(Tool.STATUS, service).connections()).hasSize(count);
        }
    }

    @Test
    void withNoPidItCoversTheJvmsThatHaveTheTransport() throws Exception {
        service = Agent.start();
        service.get(Node::listen);
        try (Peer without = Peer.start().use(Node::epoll)) {
            assertThat(Statuses.parse(Tool.STATUS.run(0, List.of(), "--json")))
                    .extracting(StatusReport::pid)
                    .contains(service.pid(), ProcessHandle.current().pid())
                    .doesNotContain(without.pid());
            assertThat(Tool.STATUS.run(1, List.of(), Long.toString(without.pid())))
                    .contains("does not run the transport");
            without.run(there -> assertThat(threadNames()).doesNotContain("Attach Listener"));
        }
    }

    /** A socket of the test's own stands for a JVM that ends as soon as it has been found, or asked. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void withNoPidAJvmThatEndsMeanwhileIsLeftOut(boolean greets) throws Exception {
        UnixSocket ending = UnixSocket.openStream();
        ending.listen("netty-smc-status/" + UserIds.own() + '/' + Long.toHexString(System.nanoTime()));
        FutureTask<Boolean> found = new FutureTask<>(() -> {
            try {
                return ending.awaitReadable((int) Waiting.DEADLINE.toMillis()) && (!greets || hangUpOnRequest(ending));
            } finally {
                ending.close();
            }
        });
        new Thread(found).start();

        assertThat(Statuses.parse(Tool.STATUS.run(0, List.of(), "--json")))
                .extracting(StatusReport::pid)
                .containsOnlyOnce(ProcessHandle.current().pid());
        assertThat(await(found)).isTrue();
    }

    private static boolean hangUpOnRequest(UnixSocket listener) throws IOException {
        UnixSocket command = listener.accept();
        try {
            command.send("HTTP/1.1 100 Continue\r\n\r\n".getBytes(StandardCharsets.US_ASCII));
            return command.awaitReadable((int) Waiting.DEADLINE.toMillis());
        } finally {
            command.close();
        }
    }

    private static Stream<String> threadNames() {
        return Thread.getAllStackTraces().keySet().stream().map(Thread::getName);
    }

    @Test
    void aWatchRepeatsAndEndsWithItsProcess() throws Exception {
        service = Peer.start();
        service.get(Node::listen);
        Process watch = Tool.STATUS.start(
                List.of("timeout", Waiting.DEADLINE.toSeconds() + "s"),
                List.of(),
                Long.toString(service.pid()),
                "--json",
                "--watch");
        BufferedReader lines = watch.inputReader();
        assertThat(Statuses.parse(lines.readLine()).get(0).connections()).isEmpty();

        client.connect(service.get(Node::listen));
        eventually(() -> assertThat(Statuses.parse(lines.readLine()).get(0).connections())
                .hasSize(1));

        service.kill();
        assertThat(await(watch.onExit()).exitValue()).isOne();
    }

    @Test
    void theMxBeanHasTheSameDataAndAllEndsWithTheLastLoop() throws Exception {
        service = Peer.start().use(() -> Node.smc().eager());
        String address = addressOf(connectOnSharedMemory());

        service.run(there -> {
            // The channel has started JMX, so that a client's very first query finds the bean.
            eventually(
                    () -> assertThat(MBeanServerFactory.findMBeanServer(null)).isNotEmpty());
            MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
            ObjectName name = new ObjectName("io.nettysmc:type=Status");
            eventually(() -> assertThat(beans.isRegistered(name)).isTrue());
            there.accept().awaitPath(DataPath.SHARED_MEMORY);
            assertThat((CompositeData[]) beans.getAttribute(name, "Connections"))
                    .extracting(each -> each.get("remoteAddress"), each -> each.get("path"))
                    .containsExactly(tuple(address, "SHARED_MEMORY"));
            assertThat(JMX.newMXBeanProxy(beans, name, StatusMXBean.class).getTotals())
                    .containsEntry("UPGRADES", 1L);
            assertThat(beans.getMBeanInfo(name).getOperations()).isEmpty();

            there.close();
            eventually(() -> assertThat(threadNames()).doesNotContain("smc-status"));
            assertThat(beans.isRegistered(name)).isFalse();
        });
        assertThat(status(1)).contains("no event loop");
    }

    /** A doctor stands for the service, since a test's own peer needs more modules. */
    @Test
    void aRuntimeWithoutJmxAnswersAllTheSame() throws Exception {
        Process doctor = Tool.DOCTOR.start(
                List.of(),
                List.of("--limit-modules=java.base,java.logging,jdk.unsupported"),
                "--listen",
                "127.0.0.1:0");
        try {
            eventually(() -> assertThat(Tool.STATUS.run(0, List.of(), Long.toString(doctor.pid())))
                    .contains("upgrades are on"));
        } finally {
            doctor.destroyForcibly();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "--help, 0, --watch",
        "--off, 64, need a PID",
        "1 --off --on, 64, only one of",
        "java, 64, neither an option",
        "2147483000, 1, there is no process"
    })
    void itsUsageIsExplained(String line, int exitStatus, String words) throws Exception {
        assertThat(Tool.STATUS.run(exitStatus, List.of(), line.split(" "))).contains(words);
    }
}
