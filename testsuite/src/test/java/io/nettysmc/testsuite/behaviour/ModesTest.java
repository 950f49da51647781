package io.nettysmc.testsuite.behaviour;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.ConnectTimeoutException;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.DataPathEvent;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.Smc;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcException;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.SmcSocketChannel;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.testsuite.support.Causes;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** AUTO, REQUIRED and OFF, and how a channel reports its path. */
class ModesTest {
    @AutoClose
    private final Node client = Node.smc();

    @AutoClose
    private final Node server = Node.smc();

    @Test
    void theTransportIsAvailable() {
        Smc.ensureAvailability();

        assertThat(Smc.isAvailable()).isTrue();
        assertThat(Smc.unavailabilityCause()).isNull();
    }

    @Test
    void autoStartsOnTcpAndAnnouncesItsMove() {
        Pair pair = Pair.connect(client, server).exchange(100).exchange(100);
        for (End end : List.of(pair.client(), pair.server())) {
            assertThat(end.smc().dataPath()).isEqualTo(DataPath.TCP);
            assertThat(end.fallbackReason()).isEqualTo(FallbackReason.NOT_YET);
            assertThat(end.smc().fallback().message()).isNotBlank();
            assertThat(end.pathEvents()).isEmpty();
        }

        pair.exchangeUntil(DataPath.SHARED_MEMORY).assertUsesFabric();

        for (End end : List.of(pair.client(), pair.server())) {
            assertThat(end.smc().fallback()).isNull();
            assertThat(end.pathEvents()).containsExactly(new DataPathEvent(DataPath.SHARED_MEMORY, null));
        }
    }

    @Test
    void eightSmallExchangesAreEnough() {
        Pair pair = Pair.connect(client.patient(), server.patient());

        IntStream.range(0, 8).forEach(i -> pair.exchange(1));

        pair.awaitPath(DataPath.SHARED_MEMORY);
    }

    @Test
    void aOneWayStreamIsEnough() {
        Pair pair = Pair.connect(client.patient(), server.patient());

        pair.server().send(64 * KIB);

        pair.awaitPath(DataPath.SHARED_MEMORY).client().awaitReceived(64 * KIB);
    }

    @Test
    void aHigherThresholdDelaysTheMove() {
        client.option(SmcChannelOption.UPGRADE_THRESHOLD, 16 * MIB);
        server.option(SmcChannelOption.UPGRADE_THRESHOLD, 16 * MIB);
        Pair pair = Pair.connect(client, server).exchange(MIB).exchange(MIB);
        assertThat(pair.client().fallbackReason()).isEqualTo(FallbackReason.NOT_YET);

        pair.exchange(7 * MIB).exchangeUntil(DataPath.SHARED_MEMORY);
    }

    @ParameterizedTest(name = "at the client: {0}")
    @ValueSource(booleans = {true, false})
    void offAtEitherEndKeepsBothOnTcp(boolean atClient) {
        (atClient ? client : server).mode(UpgradeMode.OFF);
        Pair pair = Pair.connect(client, server).exchange(MIB);
        End off = atClient ? pair.client() : pair.server();
        End auto = atClient ? pair.server() : pair.client();

        auto.awaitFallback(FallbackReason.NO_ANSWER);
        pair.exchange(MIB);

        assertThat(off.fallbackReason()).isEqualTo(FallbackReason.DISABLED);
        assertThat(off.receivedByFabric()).isZero();
        assertThat(auto.receivedByFabric()).isZero();
    }

    @Test
    void aListenersModeIsItsChildrensDefault() {
        server.listenerOption(SmcChannelOption.UPGRADE, UpgradeMode.OFF);

        assertThat(Pair.connect(client, server).server().fallbackReason()).isEqualTo(FallbackReason.DISABLED);
    }

    @Test
    @Causes("fallbacks reason=no_fabric")
    void aFabricThatDoesNotReachThePeerLeavesTcp() {
        client.option(SmcChannelOption.FABRICS, Set.of(DataPath.RDMA));
        Pair pair = Pair.connect(client, server).exchange(MIB);

        pair.client().awaitFallback(FallbackReason.NO_FABRIC);

        assertThat(pair.exchange(MIB).client().receivedByFabric()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"REQUIRED,REQUIRED", "REQUIRED,AUTO", "AUTO,REQUIRED"})
    void requiredIsOnTheFabricFromTheFirstByte(UpgradeMode atClient, UpgradeMode atServer) {
        List<DataPath> whenActive = new CopyOnWriteArrayList<>();
        (atClient == UpgradeMode.REQUIRED ? client : server)
                .initializing(channel -> channel.pipeline().addLast(new ChannelInboundHandlerAdapter() {
                    @Override
                    public void channelActive(ChannelHandlerContext ctx) {
                        whenActive.add(((SmcSocketChannel) channel).dataPath());
                        ctx.fireChannelActive();
                    }
                }));

        Pair pair = Pair.connect(client.mode(atClient), server.mode(atServer));
        pair.exchange(3 * MIB);

        assertThat(whenActive).containsExactly(DataPath.SHARED_MEMORY);
        assertThat(pair.client().receivedByFabric()).isEqualTo(3 * MIB);
        assertThat(pair.server().receivedByFabric()).isEqualTo(3 * MIB);
    }

    @Test
    void requiredFailsTheConnectIfAPlainServerStaysSilent() {
        try (Node impatient = Node.smc(new SmcIoHandlerConfig().setHandshakeTimeout(Duration.ofMillis(100)));
                Node plain = Node.epoll()) {
            Future<End> connect = impatient.mode(UpgradeMode.REQUIRED).startConnecting(plain.listen());

            assertRefused(failureOf(connect), FallbackReason.NO_ANSWER);
            plain.accept().awaitEvent(End.Event.INACTIVE);
            assertThat(plain.end().received()).isZero();
        }
    }

    @Test
    @Causes("fallbacks reason=no_answer")
    void requiredFailsTheConnectIfAPlainServerSpeaks() {
        try (Node plain = Node.epoll()) {
            Future<End> connect = client.mode(UpgradeMode.REQUIRED).startConnecting(plain.listen());
            plain.accept().send(10);

            assertRefused(failureOf(connect), FallbackReason.NO_ANSWER).hasMessageContaining("sent bytes by TCP");
        }
    }

    @Test
    @Causes("fallbacks reason=peer_closed")
    void requiredFailsTheConnectIfAPlainServerCloses() {
        try (Node plain = Node.epoll()) {
            Future<End> connect = client.mode(UpgradeMode.REQUIRED).startConnecting(plain.listen());
            plain.accept().channel().close();

            assertRefused(failureOf(connect), FallbackReason.PEER_CLOSED);
        }
    }

    @Test
    void requiredGivesTheSameReasonIfTheResetComesBeforeTheLoopHasSeenTheConnect() throws IOException {
        SmcSocketChannel channel = new SmcSocketChannel();
        channel.config().setOption(SmcChannelOption.UPGRADE, UpgradeMode.REQUIRED);
        await(client.group().register(channel));
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            ChannelFuture connect = await(channel.eventLoop().submit(() -> {
                ChannelFuture begun = channel.connect(listener.getLocalSocketAddress());
                try (Socket accepted = listener.accept()) {
                    accepted.setSoLinger(true, 0);
                }
                return begun;
            }));

            assertRefused(failureOf(connect), FallbackReason.PEER_CLOSED);
        }
    }

    @Test
    void aRequiredServerTurnsAwayAPlainClientUnseenAndServesTheNext() {
        InetSocketAddress address = server.mode(UpgradeMode.REQUIRED).listen();
        try (Node plain = Node.epoll()) {
            End stranger = plain.connect(address);
            stranger.send(10);

            stranger.awaitEvent(End.Event.INACTIVE);
            assertThat(stranger.received()).isZero();
            assertThat(server.backlog()).isEmpty();
        }
        Pair.connect(client, server, address).assertUsesFabric();
    }

    @Test
    void connectTimeOutAndCancellationCoverTheWaitForAFabric() {
        try (Node plain = Node.epoll()) {
            InetSocketAddress address = plain.listen();
            Bootstrap bootstrap = new Bootstrap()
                    .group(client.group())
                    .channel(SmcSocketChannel.class)
                    .option(SmcChannelOption.UPGRADE, UpgradeMode.REQUIRED)
                    .handler(new ChannelInboundHandlerAdapter());

            ChannelFuture cancelled = bootstrap.connect(address);
            End abandoned = plain.accept();
            assertThat(cancelled.cancel(false)).isTrue();
            abandoned.awaitCleanEnd(0);

            ChannelFuture late = bootstrap
                    .handler(new ChannelInboundHandlerAdapter())
                    .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, 50)
                    .connect(address);
            assertThat(failureOf(late)).isInstanceOf(ConnectTimeoutException.class);
            await(late.channel().closeFuture());
        }
    }

    private static AbstractThrowableAssert<?, Throwable> assertRefused(Throwable cause, FallbackReason reason) {
        return assertThat(cause)
                .isInstanceOfSatisfying(
                        SmcException.class, e -> assertThat(e.reason()).isEqualTo(reason));
    }
}
