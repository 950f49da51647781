package io.nettysmc.testsuite.rdma;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ChannelOption;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.engine.ProcessState;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Pair;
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

    @Test
    void anExchangeTakesOnePostEachWayAndNoWindowUpdate() {
        server.answering();
        Pair pair = connect();
        End end = pair.client();
        end.send(64);
        end.awaitReceived(64);
        awaitCounts(pair);
        mark();
        for (int i = 0; i < EXCHANGES; i++) {
            end.send(64);
            end.awaitReceived(end.sent());
        }
        awaitCounts(pair);
        assertThat(grown(Counter.RDMA_POSTS)).isEqualTo(2 * EXCHANGES);
        assertThat(grown(Counter.WINDOW_UPDATES)).isZero();
        assertThat(grown(Counter.AUTOCORKED_FLUSHES)).isZero();
    }

    @Test
    void flushesGatherWhileACdcIsInFlight() {
        assertThat(writesForABurstOfTenFlushes()).isEqualTo(2);
        assertThat(grown(Counter.AUTOCORKED_FLUSHES)).isGreaterThanOrEqualTo(9);
    }

    @Test
    void withoutAutocorkingEachFlushLeavesAtOnce() {
        client.option(SmcChannelOption.AUTOCORK_SIZE, 0);
        assertThat(writesForABurstOfTenFlushes()).isEqualTo(10);
    }

    private long writesForABurstOfTenFlushes() {
        Pair pair = connect();
        pair.client().onLoop(() -> {
            for (int i = 0; i < 10; i++) {
                pair.client().send(64);
            }
        });
        pair.server().awaitReceived(640);
        awaitCounts(pair);
        return grown(Counter.RDMA_WRITES);
    }

    /** A loop counts after it posts, so bytes can arrive before their count. */
    private static void awaitCounts(Pair pair) {
        pair.client().onLoop(() -> {});
        pair.server().onLoop(() -> {});
    }
}
