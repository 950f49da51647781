package io.nettysmc.testsuite.rdma;

import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.engine.ProcessState;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.StandIn;
import io.nettysmc.testsuite.support.Tool;
import io.nettysmc.testsupport.FullOnly;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The stand-in's ports on InfiniBand, where each is on a subnet of its own. Both ends run in one process there. */
class InfiniBandTest {
    /** Gives the first port interfaces in three more partitions: it is a limited member of 2, and no member of 4. */
    private static final String PARTITIONS = """
            set -e
            for n in 2 3 4; do
                ip link add name eth0.$n type veth
                ip address add 10.99.$n.1/24 dev eth0.$n
                ip link set eth0.$n up
                cp -r /sys/class/net/eth0 /sys/class/net/eth0.$n
                sed -i s/80:01/80:0$n/ /sys/class/net/eth0.$n/broadcast
            done
            exec "$@"
            """;

    private static final List<String> LAUNCHER =
            List.of(StandIn.RUN, "--infiniband", "sh", "-c", "PATH=$PATH:/usr/sbin:/sbin\n" + PARTITIONS, "sh");

    private static Peer host;

    @BeforeAll
    static void start() throws Exception {
        StandIn.need();
        host = Peer.start(LAUNCHER);
    }

    @AfterAll
    static void stop() {
        if (host != null) {
            host.close();
        }
    }

    /** It listens at {@code address}, and takes the RDMA port of that unless {@code port} names another. */
    private static Node node(String address, String port) throws IOException {
        Fabric fabric = new Fabric(DataPath.RDMA, InetAddress.getByName(address));
        return Node.smc(
                        fabric,
                        port == null ? TwoLoops.anyPort() : TwoLoops.anyPort().setRdmaPort(port))
                .eager();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "by LID alone, 10.99.0.1,",
        "with a global header and a subnet prefix that the interface does not show, 10.99.1.1,",
        "in another partition, 10.99.3.1,",
        "while TCP takes another network, 10.99.0.1, eth1"
    })
    void aConnectionMoves(String how, String address, String port) {
        host.run(there -> {
            try (Node client = node(address, port);
                    Node server = node(address, port)) {
                Pair.connect(client, server)
                        .awaitPath(DataPath.RDMA)
                        .assertUsesFabric()
                        .exchange(5 * TwoLoops.RING);
            }
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    eth0   | eth1   | is on another InfiniBand subnet, with the GID fe80:0:0:0:200:0:0:10
                    eth0.3 | eth0   | has LID 0x11, P_Key 0x8003, but both must be in one partition
                    eth0.2 | eth0.2 | has LID 0x11, P_Key 0x0002, but both must be in one partition, and one a full
                    """)
    void portsThatCannotTalkLeaveItOnTcpAndSayWhy(String clientPort, String serverPort, String words) {
        host.run(there -> {
            try (Node client = node("10.99.0.1", clientPort);
                    Node server = node("10.99.0.1", serverPort)) {
                Pair pair = Pair.connect(client, server);
                pair.server().awaitFallback(FallbackReason.RDMA_UNAVAILABLE);
                assertThat(pair.server().smc().fallback().message()).contains(words, "rdmaPort");
                pair.client().awaitFallback(FallbackReason.PEER_DECLINED);
                pair.exchange(1000);
            }
        });
    }

    @Test
    @FullOnly
    void theOtherPortGetsTheSecondLink() {
        host.run(there -> {
            try (Node client = node("10.99.0.1", null).mode(UpgradeMode.REQUIRED);
                    Node server = node("10.99.0.1", null).mode(UpgradeMode.REQUIRED)) {
                Pair pair = Pair.connect(client, server).awaitPath(DataPath.RDMA);
                eventually(() -> assertThat(ProcessState.CURRENT.totals.get(Counter.OPEN_RDMA_LINKS))
                        .isEqualTo(4));
                // A link whose packets went astray would time out at its first message, CONFIRM LINK.
                pair.client().outlastTimers(Duration.ofSeconds(2));
                assertThat(StandIn.counts()).containsEntry("timeouts", 0L);
                pair.assertUsesFabric();
            }
        });
    }

    @Test
    @FullOnly
    void theDoctorTriesEachPartitionThatThePortHasAndSaysWhatWasVerified() throws Exception {
        List<String> export = List.of("--add-exports=java.base/sun.nio.ch=ALL-UNNAMED");
        assertThat(Tool.DOCTOR.runThrough(LAUNCHER, 0, export, "--require", "rdma"))
                .containsPattern(
                        "ok +port +standin0:1:0 on eth0, 10.99.0.1/24, InfiniBand .* P_Key 0x8001.* stand-in only")
                .containsPattern("ok +rdma +An echo at 10.99.1.1 came back")
                .containsPattern("ok +rdma +An echo at 10.99.3.1 came back")
                .containsPattern("failed +rdma +An echo at 10.99.2.1 .* a full member")
                .doesNotContain("10.99.4.1");
    }
}
