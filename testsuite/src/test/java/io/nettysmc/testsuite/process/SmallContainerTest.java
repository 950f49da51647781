package io.nettysmc.testsuite.process;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.netty.channel.ChannelOption;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.engine.ProcessState;
import io.nettysmc.engine.monitor.StatusReport;
import io.nettysmc.testsuite.support.Agent;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Namespaces;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.Statuses;
import io.nettysmc.testsuite.support.Tool;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The service is told that it has 128 MiB, all of which its heap may take. That leaves 2 MiB for rings, of which one
 * peer's share holds one connection of this test's.
 */
@Tag(Namespaces.TAG)
class SmallContainerTest {
    private static final int RING = 512 * KIB;
    private static final String RING_FLAG = "-Dio.nettysmc.ringSize=" + RING;

    /** In the service: a group beside its first. */
    private static Node second;

    @AutoClose
    private final Node client =
            Node.smc(new SmcIoHandlerConfig().setRingSize(RING)).eager();

    @AutoClose
    private Peer service;

    private List<String> launcher;

    @BeforeEach
    void describeMemory(@TempDir Path folder) throws Exception {
        Namespaces.assumeAvailable();
        Path meminfo = Files.writeString(folder.resolve("meminfo"), "MemTotal: 131072 kB\n");
        String script = "mount --bind \"$0\" /proc/meminfo && exec \"$@\"";
        launcher = List.of("unshare", "--mount", "sh", "-c", script, meminfo.toString());
    }

    private End connectOnSharedMemory(InetSocketAddress address) {
        End end = client.connect(address);
        eventually(() -> {
            await(end.send(KIB));
            assertThat(end.smc().dataPath()).as(end::toString).isEqualTo(DataPath.SHARED_MEMORY);
        });
        return end;
    }

    /** Its sockets ask for their rings' size, so they get no smaller ones. */
    private static InetSocketAddress listenInSecondGroup(SmcIoHandlerConfig config) {
        second = Node.smc(config).eager();
        return second.option(ChannelOption.SO_RCVBUF, RING)
                .option(ChannelOption.SO_SNDBUF, RING)
                .listen();
    }

    private List<StatusReport.Group> groups() throws Exception {
        return Statuses.parse(Tool.STATUS.run(0, List.of(), Long.toString(service.pid()), "--json")).stream()
                .flatMap(report -> report.groups().stream())
                .toList();
    }

    @ParameterizedTest(name = "the first group is the agent's: {0}")
    @ValueSource(booleans = {false, true})
    void aBusyGroupGetsTheRingsThatAnotherLeavesIdle(boolean agent) throws Exception {
        service = agent
                ? Agent.start(launcher, RING_FLAG)
                : Peer.start(launcher, RING_FLAG).use(() -> Node.smc().eager());
        End idle = connectOnSharedMemory(service.get(Node::listen));

        connectOnSharedMemory(service.get(there -> listenInSecondGroup(new SmcIoHandlerConfig())));

        idle.awaitPath(DataPath.TCP);
        assertThat(groups())
                .extracting("ringMemory", "budgetUsed", "memoryBudget", "budgetShared")
                .containsExactlyInAnyOrder(
                        tuple(0L, 2L * RING, 2L * MIB, true), tuple(2L * RING, 2L * RING, 2L * MIB, true));
        service.run(there -> {
            assertThat(ProcessState.CURRENT.budget.totalMemoryLimit()).isEqualTo(2 * MIB);
            assertThat(ProcessState.CURRENT.budget.totalMemoryUsed()).isEqualTo(2 * RING);
            second.close();
        });
    }

    @Test
    void aGroupThatEndsWithUnreadBytesGivesAllBack() {
        service = Peer.start(launcher, RING_FLAG).use(() -> Node.smc().eager());
        End end = connectOnSharedMemory(service.get(Node::listen));
        service.run(there -> there.accept().setReading(false));
        await(end.send(RING / 2));
        service.run(there -> {
            second = Node.smc();
            assertThat(ProcessState.CURRENT.budget.totalMemoryUsed()).isEqualTo(2 * RING);

            there.close();

            assertThat(ProcessState.CURRENT.budget.totalMemoryUsed()).isZero();
            second.close();
        });
    }

    @Test
    void aBudgetThatIsGivenIsTheGroupsOwn() throws Exception {
        service = Peer.start(launcher, RING_FLAG).use(() -> Node.smc().eager());
        connectOnSharedMemory(service.get(Node::listen));
        InetSocketAddress address =
                service.get(there -> listenInSecondGroup(new SmcIoHandlerConfig().setMemoryBudget(16 * MIB)));

        for (int i = 0; i < 3; i++) {
            connectOnSharedMemory(address);
        }

        assertThat(groups())
                .extracting("budgetUsed", "memoryBudget", "budgetShared")
                .containsExactlyInAnyOrder(tuple(2L * RING, 2L * MIB, true), tuple(6L * RING, 16L * MIB, false));
        service.run(there -> second.close());
    }
}
