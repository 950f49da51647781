package io.nettysmc.testsuite.rdma;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ChannelOption;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.engine.ProcessState;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.OnSoftwareDevices;
import io.nettysmc.testsuite.support.Pair;
import io.nettysmc.testsuite.support.StandIn;
import io.nettysmc.testsuite.support.Waiting;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SendingTest extends TwoLoops {
    private static final int EXCHANGES = 200;

    /** Together these sizes give each shape of post: one write, and two that meet at the end of either ring. */
    @ParameterizedTest
    @CsvSource({"16384, 65536", "65536, 16384", "32768, 32768"})
    void bytesCrossTheEndsOfRingsOfAnySizes(int sndbuf, int rmb) {
        client.option(ChannelOption.SO_SNDBUF, sndbuf).option(ChannelOption.SO_RCVBUF, rmb);
        server.option(ChannelOption.SO_SNDBUF, sndbuf).option(ChannelOption.SO_RCVBUF, rmb);
        Pair pair = connect();
        assertThat(ProcessState.CURRENT.budget.totalMemoryUsed()).isEqualTo(2L * (sndbuf + rmb));
        for (int i = 0; i < 20; i++) {
            pair.exchange(7001 + i);
        }
        assertThat(pair.server().receivedByFabric()).isEqualTo(pair.client().sent());
    }

    /** The longer payloads cross the end of the rings. */
    @ParameterizedTest(name = "{0} bytes")
    @CsvSource({"1, 0", "191, 0", "192, 0", "256, 1"})
    void anExchangeTakesOnePostEachWayAndNoWindowUpdate(int length, int writesEach) {
        server.answering();
        Pair pair = connect();
        End end = pair.client();
        end.send(length);
        end.awaitReceived(length);
        awaitCounts(pair);
        mark();
        Map<String, Long> before = StandIn.isInUse() ? StandIn.counts() : Map.of();
        for (int i = 0; i < EXCHANGES; i++) {
            end.send(length);
            end.awaitReceived(end.sent());
        }
        awaitCounts(pair);
        assertThat(grown(Counter.RDMA_POSTS)).isEqualTo(2 * EXCHANGES);
        assertThat(grown(Counter.WINDOW_UPDATES)).isZero();
        assertThat(grown(Counter.AUTOCORKED_FLUSHES)).isZero();
        assertThat(grown(Counter.RDMA_WRITES)).isEqualTo(2 * EXCHANGES * writesEach);
        if (StandIn.isInUse()) {
            assertThat(StandIn.counts())
                    .containsEntry("sends", before.get("sends") + 2 * EXCHANGES)
                    .containsEntry("inlined", before.get("inlined") + 2 * EXCHANGES)
                    .containsEntry("writes", before.get("writes") + 2 * EXCHANGES * writesEach);
        }
    }

    @Test
    void aLongWriteLeavesInPartsAsItIsCopied() {
        restart(config().setRingSize(512 * KIB));
        Pair pair = connectAndMark();
        pair.client().send(200 * KIB);
        pair.server().awaitReceived(200 * KIB);
        awaitCounts(pair);
        assertThat(grown(Counter.RDMA_WRITES)).isEqualTo(4);
    }

    @Test
    @OnSoftwareDevices
    void onlyTheDirectionThatHasCarriedBulkGetsLargeRings() {
        restart(new SmcIoHandlerConfig()
                .setRdmaPort(fabric.portName())
                .setMemoryBudget(256 * MIB)
                .setHandshakeTimeout(Waiting.DEADLINE));
        Pair pair = Pair.connect(client.mode(UpgradeMode.AUTO), server.mode(UpgradeMode.AUTO));
        eventually(() -> {
            pair.client().send(256 * KIB);
            pair.server().awaitReceived(pair.client().sent());
            assertThat(pair.server().receivedByFabric()).isPositive();
        });
        assertThat(ProcessState.CURRENT.budget.totalMemoryUsed()).isEqualTo(2L * (4 * MIB + 256 * KIB));
    }

    /** Returns once the server's first CDC has been counted. */
    private Pair connectAndMark() {
        Pair pair = connect();
        awaitCounts(pair);
        mark();
        return pair;
    }

    @Test
    void flushesGatherWhileACdcIsInFlight() {
        assertThat(postsForABurstOfTenFlushes()).isEqualTo(2);
        assertThat(grown(Counter.AUTOCORKED_FLUSHES)).isGreaterThanOrEqualTo(9);
    }

    @Test
    void withoutAutocorkingEachFlushLeavesAtOnce() {
        client.option(SmcChannelOption.AUTOCORK_SIZE, 0);
        assertThat(postsForABurstOfTenFlushes()).isEqualTo(10);
    }

    private long postsForABurstOfTenFlushes() {
        Pair pair = connectAndMark();
        pair.client().onLoop(() -> {
            for (int i = 0; i < 10; i++) {
                pair.client().send(64);
            }
        });
        pair.server().awaitReceived(640);
        awaitCounts(pair);
        return grown(Counter.RDMA_CDCS);
    }

    /** A loop counts after it posts, so bytes can arrive before their count. */
    private static void awaitCounts(Pair pair) {
        pair.client().onLoop(() -> {});
        pair.server().onLoop(() -> {});
    }
}
