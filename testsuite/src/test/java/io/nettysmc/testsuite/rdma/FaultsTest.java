package io.nettysmc.testsuite.rdma;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.engine.ProcessState;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.testsuite.support.CloseRace;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.Scale;
import io.nettysmc.testsuite.support.Waiting;
import io.nettysmc.testsupport.FullOnly;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Limits, a paused peer and a racing close, on RDMA. */
class FaultsTest extends TwoLoops {
    static Stream<Arguments> bothEndsLearnOfALimitAtEither() {
        return Stream.of(true, false)
                .flatMap(atClient -> Stream.of(
                        limit("memoryBudget", config().setMemoryBudget(RING), Reason.MEMORY_BUDGET, atClient),
                        limit("peerMemoryBudget", config().setPeerMemoryBudget(RING), Reason.MEMORY_BUDGET, atClient),
                        limit("maxLinks", config().setMaxLinks(0), Reason.LINK_LIMIT, atClient),
                        limit("maxPeerLinks", config().setMaxPeerLinks(0), Reason.LINK_LIMIT, atClient)));
    }

    private static Arguments limit(String name, SmcIoHandlerConfig config, Reason reason, boolean atClient) {
        return Arguments.of(Named.of(name, config), reason, atClient);
    }

    @ParameterizedTest(name = "{0}, at the client: {2}")
    @MethodSource
    void bothEndsLearnOfALimitAtEither(SmcIoHandlerConfig config, Reason reason, boolean atClient) {
        long refusals = ProcessState.CURRENT.totals.get(reason);
        try (Node limited = Node.smc(fabric, config).eager()) {
            Node other = server.mode(UpgradeMode.AUTO).eager();
            Pair pair = atClient ? Pair.connect(limited, other) : Pair.connect(other, limited);

            pair.client().awaitFallback(FallbackReason.valueOf(reason.name()));
            pair.server().awaitFallback(FallbackReason.valueOf(reason.name()));

            assertThat(ProcessState.CURRENT.totals.get(reason) - refusals).isEqualTo(2);
            assertThat(pair.exchange(4 * RING).client().receivedByFabric()).isZero();
        }
    }

    @Test
    void closeRacesWritesFromOtherThreads() throws InterruptedException {
        CloseRace.run(client.mode(UpgradeMode.AUTO), server.mode(UpgradeMode.AUTO), Scale.of(10, 80));
    }

    /** Its adapter answers the keep-alive, so the link outlasts a pause of several of those. */
    @Test
    @FullOnly
    void aPausedPeerIsWaitedForAndStallsNobodyElse() {
        Fabric same = fabric;
        try (Peer peer = Peer.start().use(() -> Node.smc(same, config()).eager().answering())) {
            InetSocketAddress address = peer.get(Node::listen);
            Pair others = connect();
            End required = client.connect(address);
            End auto = client.mode(UpgradeMode.AUTO).eager().connect(address);
            auto.awaitPath(DataPath.RDMA);
            List<End> writers = List.of(required, auto);

            peer.pause();
            long resumeAt = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
            List<Future<Void>> streams =
                    writers.stream().map(end -> end.stream(16 * KIB, 64)).toList();
            do {
                others.assertUsesFabric();
            } while (System.nanoTime() - resumeAt < 0);
            assertThat(streams.get(0)).isNotDone();
            peer.resume();

            streams.forEach(Waiting::await);
            for (End end : writers) {
                end.awaitReceived(end.sent());
                assertThat(end.events()).isEmpty();
                assertThat(end.smc().dataPath()).isEqualTo(DataPath.RDMA);
                await(end.channel().close());
            }
            assertThat(grown(Counter.LINK_FAILURES)).isZero();
        }
    }
}
