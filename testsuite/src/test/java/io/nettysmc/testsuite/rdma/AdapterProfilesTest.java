package io.nettysmc.testsuite.rdma;

import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ChannelOption;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcEventLoopGroup;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.engine.ProcessState;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.OnSoftwareDevices;
import io.nettysmc.testsuite.support.Pair;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.Profiles;
import io.nettysmc.testsuite.support.StandIn;
import io.nettysmc.testsuite.support.Waiting;
import io.nettysmc.testsupport.OpenFiles;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What real drivers do and software devices do not. Both ends run in one process that has the driver's profile. */
@Tag("rdma")
@OnSoftwareDevices
class AdapterProfilesTest {
    private static final int RING = TwoLoops.RING;
    private static final String EVENT_FILE =
            StandIn.isInUse() ? "/dev/stand-in/events" : "anon_inode:[infinibandevent]";

    @TempDir
    Path folder;

    /** Returns the calls that the profile has noted. */
    private List<String> runUnder(String profile, Peer.Action action, String... jvmOptions) throws IOException {
        Path log = folder.resolve("log");
        try (Peer peer = Peer.start(Profiles.launcher(profile, log), jvmOptions)) {
            peer.runWithin(Waiting.DEADLINE.multipliedBy(4), there -> {
                action.accept(there);
                assertThat(ProcessState.CURRENT.totals.get(Counter.LINK_FAILURES))
                        .isZero();
            });
        }
        List<String> calls = Files.readAllLines(log);
        assertThat(calls).noneMatch(line -> line.startsWith("fault"));
        return calls;
    }

    private static Node node(int loops) {
        return Node.smc(Fabric.rdma(), new SmcEventLoopGroup(loops, TwoLoops.config()))
                .mode(UpgradeMode.REQUIRED);
    }

    /** The writer's ring is the smaller, so a message that crosses its end goes as two writes, one of them small. */
    private static void exchangeAllKinds(Peer.Action meanwhile) throws Exception {
        try (Node client = node(1).option(ChannelOption.SO_SNDBUF, RING);
                Node server = node(1).option(ChannelOption.SO_RCVBUF, 4 * RING)) {
            Pair pair = Pair.connect(client, server).awaitPath(DataPath.RDMA);
            pair.exchange(RING - 20).exchange(400);
            meanwhile.accept(client);
            for (int size : new int[] {1, 52, 53, 57, 58, 192, 193, 5 * RING + 1}) {
                pair.exchange(size);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"irdma", "irdma-39"})
    void wrappingWritesAndKeepAlivesSuitIrdma(String profile) throws IOException {
        String log = folder.resolve("log").toString();
        List<String> calls = runUnder(
                profile,
                there -> exchangeAllKinds(quiet ->
                        eventually(() -> assertThat(Path.of(log)).content().containsPattern("post segments=0|fault"))));
        assertThat(calls).contains("post segments=0").doesNotContain("post segments=2");
    }

    @Test
    void oneSegmentInARequestIsEnoughForErdma() throws IOException {
        assertThat(runUnder("erdma", there -> exchangeAllKinds(quiet -> {})))
                .as("both queue pairs are ready to send")
                .filteredOn(line -> line.startsWith("modify state=3"))
                .hasSize(2);
    }

    @Test
    void manaIsAskedOnceForEachQueueToWakeOnlyWhenSolicited() throws IOException {
        assertThat(runUnder("mana", there -> exchangeAllKinds(quiet -> {})))
                .filteredOn("refused solicited"::equals)
                .hasSize(2);
    }

    @Test
    void theSettingsReachTheQueuePair() throws IOException {
        List<String> calls = runUnder(
                "bnxt_re",
                there -> exchangeAllKinds(quiet -> {}),
                "-Dio.nettysmc.rdmaTrafficClass=106",
                "-Dio.nettysmc.rdmaServiceLevel= 3",
                "-Dio.nettysmc.rdmaAckTimeout=1 S",
                "-Dio.nettysmc.rdmaRelaxedOrdering=true");
        assertThat(calls)
                .contains("create inline=96", "register access=0x100003", "register access=0x100001")
                .anyMatch(line -> line.matches("modify state=2 .* class=106 level=3 .*"))
                .anyMatch(line -> line.matches("modify state=3 .* timeout=18"));
    }

    /** The numbers of loops have no common factor, so each pair of them gets a link. */
    @Test
    void moreLinksThanMlx5HasContextsAndNoFirmwareCommandOnALoop() throws IOException {
        int clientLoops = 8;
        int serverLoops = 9;
        List<String> calls = runUnder("mlx5", there -> {
            try (Node client = node(clientLoops);
                    Node server = node(serverLoops).answering()) {
                InetSocketAddress address = server.listen();
                for (int i = 0; i < clientLoops * serverLoops; i++) {
                    client.connect(address).send(100);
                }
                client.ends().forEach(end -> end.awaitReceived(100));
                assertThat(ProcessState.CURRENT.totals.get(Counter.OPEN_RDMA_LINKS))
                        .isEqualTo(2L * clientLoops * serverLoops);
                eventually(() -> assertThat(TwoLoops.openDevices()).isOne());
                assertThat(OpenFiles.count(EVENT_FILE))
                        .as("a channel for each loop, and the device's events")
                        .isEqualTo(clientLoops + serverLoops + 1);
                server.close();
                eventually(() -> assertThat(ProcessState.CURRENT.totals.get(Counter.OPEN_RDMA_LINKS))
                        .isZero());
            }
            eventually(() -> assertThat(TwoLoops.openDevices()).isZero());
        });
        assertThat(calls)
                .anyMatch(line -> line.startsWith("modify state=6"))
                .filteredOn(line -> line.startsWith("modify"))
                .allMatch(line -> line.contains(" thread=smc-rdma-"));
    }
}
