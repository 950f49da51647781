package io.nettysmc.testsuite.behaviour;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.ManualIoEventLoop;
import io.netty.channel.epoll.EpollChannelOption;
import io.nettysmc.channel.SmcIoHandler;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The options that epoll's users know. */
class OptionsTest {
    @AutoClose
    private final Node client = Node.smc();

    @AutoClose
    private final Node server = Node.smc();

    static Stream<Arguments> tcpOptions() {
        return Stream.of(
                arguments(ChannelOption.TCP_NODELAY, false),
                arguments(ChannelOption.SO_KEEPALIVE, true),
                arguments(ChannelOption.SO_REUSEADDR, true),
                arguments(ChannelOption.SO_SNDBUF, 50_000),
                arguments(ChannelOption.SO_RCVBUF, 50_000),
                arguments(ChannelOption.SO_LINGER, 3),
                arguments(ChannelOption.IP_TOS, 0x10),
                arguments(ChannelOption.ALLOW_HALF_CLOSURE, true),
                arguments(EpollChannelOption.TCP_KEEPIDLE, 77),
                arguments(EpollChannelOption.TCP_KEEPINTVL, 11),
                arguments(EpollChannelOption.TCP_KEEPCNT, 4),
                arguments(EpollChannelOption.TCP_USER_TIMEOUT, 200_000),
                arguments(EpollChannelOption.TCP_NOTSENT_LOWAT, 100_000L),
                arguments(EpollChannelOption.IP_BIND_ADDRESS_NO_PORT, true));
    }

    @ParameterizedTest
    @MethodSource("tcpOptions")
    <T> void readsBackAsOnEpollBeforeAndAfterBeingSet(ChannelOption<T> option, T value) {
        try (Node epoll = Node.epoll()) {
            ChannelConfig theirs = Pair.connect(epoll, epoll).client().channel().config();
            Pair pair = Pair.upgraded(client, server);
            ChannelConfig ours = pair.client().channel().config();
            T before = ours.getOption(option);
            assertThat(before).isEqualTo(theirs.getOption(option));

            assertThat(theirs.setOption(option, value)).isTrue();
            assertThat(ours.setOption(option, value)).isTrue();

            assertThat(ours.getOption(option)).isNotEqualTo(before).isEqualTo(theirs.getOption(option));
            assertThat(ours.getOptions()).containsEntry(option, ours.getOption(option));
            pair.exchange(MIB).assertUsesFabric();
        }
    }

    /** The loop turns only when the test says, so the cork's timer cannot fire between two assertions. */
    @Test
    void corkHoldsSmallWritesUntilItIsPulledOrRunsOut() {
        ManualIoEventLoop loop = new ManualIoEventLoop(Thread.currentThread(), SmcIoHandler.newFactory());
        try (Node manual = Node.smc(Fabric.sharedMemory(), loop).mode(UpgradeMode.REQUIRED)) {
            Pair pair = Pair.connect(manual, server.mode(UpgradeMode.REQUIRED));
            End writer = pair.client();
            writer.channel().config().setOption(EpollChannelOption.TCP_CORK, true);

            writer.send(10);
            writer.send(10);
            assertThat(writer.smc().snapshot().bytesWritten()).isZero();
            writer.channel().config().setOption(EpollChannelOption.TCP_CORK, false);
            loop.runNow();
            pair.server().awaitReceived(20);

            writer.channel().config().setOption(EpollChannelOption.TCP_CORK, true);
            writer.send(200 * KIB);
            pair.server().awaitReceived(writer.sent());

            ChannelFuture held = writer.send(10);
            assertThat(held.isDone()).isFalse();
            eventually(() -> {
                loop.runNow();
                assertThat(pair.server().received()).isEqualTo(writer.sent());
            });

            writer.send(10);
            writer.channel().close();
            pair.server().awaitCleanEnd(writer.sent());
        }
    }

    /** Under REQUIRED a write that nobody reads stops when the ring is full, which shows its size. */
    @ParameterizedTest(name = "SO_SNDBUF {0} and SO_RCVBUF {1} give {2}")
    @CsvSource({
        ",,262144",
        "32768,,32768",
        ",32768,32768",
        ",1,16384",
        "100000,,131072",
        "32768,1048576,1048576",
        ",2147483647,16777216"
    })
    void socketBuffersSizeTheRing(Integer sendBuffer, Integer receiveBuffer, int ring) {
        for (boolean clientWrites : new boolean[] {true, false}) {
            (clientWrites ? client : server)
                    .option(ChannelOption.SO_SNDBUF, sendBuffer)
                    .option(ChannelOption.SO_RCVBUF, null);
            (clientWrites ? server : client)
                    .option(ChannelOption.SO_SNDBUF, null)
                    .option(ChannelOption.SO_RCVBUF, receiveBuffer);
            Pair pair = Pair.connect(client.mode(UpgradeMode.REQUIRED), server.mode(UpgradeMode.REQUIRED));
            End writer = clientWrites ? pair.client() : pair.server();
            (clientWrites ? pair.server() : pair.client()).setReading(false);

            writer.onLoop(() -> {
                writer.send(ring + 1000);
                assertThat(writer.smc().snapshot().bytesWritten()).isEqualTo(ring);
            });
        }
    }

    @Test
    void aPositiveLingerDelaysTheCloseFutureButNotTheLoop() {
        client.option(ChannelOption.SO_LINGER, 600);
        Pair pair = Pair.upgraded(client, server);
        Pair other = Pair.upgraded(client, server);
        End writer = pair.client();
        pair.server().setReading(false);
        // More than the ring and the reader's socket hold, so that some stays in the writer's.
        await(writer.send(2 * MIB));

        ChannelFuture closed = writer.channel().close();
        other.assertUsesFabric();
        assertThat(closed.isDone()).isFalse();
        assertThat(writer.channel().isActive()).isFalse();
        assertThat(writer.channel().isOpen()).isFalse();

        pair.server().setReading(true);
        await(closed);
        pair.server().awaitCleanEnd(2 * MIB);
    }

    @ParameterizedTest(name = "closed before the shutdown: {0}")
    @ValueSource(booleans = {true, false})
    void aShutdownEndsTheLingerAndStillDelivers(boolean closedBefore) {
        Pair pair = Pair.upgraded(client.option(ChannelOption.SO_LINGER, 600), server);
        End writer = pair.client();
        pair.server().setReading(false);
        await(writer.send(2 * MIB));
        if (closedBefore) {
            writer.onLoop(writer.channel()::close);
        }

        client.close();

        assertThat(writer.events()).containsExactly(End.Event.INACTIVE);
        pair.server().setReading(true);
        pair.server().awaitCleanEnd(2 * MIB);
    }

    @Test
    void aLingerThatRunsOutStillDelivers() {
        Pair pair = Pair.upgraded(client.option(ChannelOption.SO_LINGER, 1), server);
        pair.server().setReading(false);
        await(pair.client().send(2 * MIB));

        await(pair.client().channel().close());

        pair.server().setReading(true);
        pair.server().awaitCleanEnd(2 * MIB);
    }
}
