package io.nettysmc.testsuite.behaviour;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoop;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.epoll.EpollDatagramChannel;
import io.netty.channel.socket.DatagramPacket;
import io.netty.util.concurrent.ThreadAwareExecutor;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcEventLoopGroup;
import io.nettysmc.channel.SmcIoHandler;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.testsuite.support.CloseRace;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Footprint;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import io.nettysmc.testsuite.support.Scale;
import io.nettysmc.testsuite.support.Waiting;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sharing, changing and stopping event loops. */
class EventLoopsTest {
    private static final int MESSAGE = 10_000;

    @AutoClose
    private final Node client = Node.smc();

    @AutoClose
    private final Node server = Node.smc();

    @ParameterizedTest
    @EnumSource(names = {"AUTO", "REQUIRED"})
    void bothEndsMayShareALoop(UpgradeMode mode) {
        Pair.connect(client.mode(mode), client)
                .exchangeUntil(DataPath.SHARED_MEMORY)
                .exchange(4 * MIB)
                .assertUsesFabric();
    }

    @Test
    void manyLoopsTalkToManyLoops() {
        try (Node clients =
                        Node.smc(Fabric.sharedMemory(), new MultiThreadIoEventLoopGroup(3, SmcIoHandler.newFactory()));
                Node servers = Node.smc(Fabric.sharedMemory(), new SmcEventLoopGroup(4))) {
            InetSocketAddress address = servers.eager().listen();
            List<Pair> pairs = Stream.generate(() -> Pair.connect(clients.eager(), servers, address))
                    .limit(24)
                    .toList();

            pairs.forEach(pair -> List.of(pair.client(), pair.server()).forEach(end -> end.stream(MESSAGE, 100)));

            for (Pair pair : pairs) {
                pair.client().awaitReceived(100 * MESSAGE);
                pair.server().awaitReceived(100 * MESSAGE);
                pair.assertUsesFabric();
            }
        }
    }

    @ParameterizedTest(name = "{0}, the client moves: {1}")
    @CsvSource({"AUTO,true", "AUTO,false", "REQUIRED,true", "REQUIRED,false"})
    void aChannelChangesLoopsInMidTransfer(UpgradeMode mode, boolean clientMoves) {
        try (Node other = Node.smc()) {
            Pair pair = Pair.upgraded(client.mode(mode), server.mode(mode));
            End mover = clientMoves ? pair.client() : pair.server();
            End stayer = clientMoves ? pair.server() : pair.client();
            List<EventLoop> loops =
                    List.of(other.group().next(), mover.channel().eventLoop());
            mover.answer();

            for (int move = 0; move < Scale.of(10, 200); move++) {
                long total = stayer.sent() + 200L * MESSAGE;
                long underWay = stayer.sent() + MESSAGE;
                Future<Void> written = stayer.stream(MESSAGE, 200);
                eventually(() -> assertThat(mover.received()).isGreaterThanOrEqualTo(underWay));

                await(mover.channel().deregister());
                await(loops.get(move % 2).register(mover.channel()));

                await(written);
                stayer.awaitReceived(total);
                eventually(() -> {
                    stayer.send(16 * KIB);
                    stayer.awaitReceived(stayer.sent());
                    assertThat(mover.smc().dataPath()).as(mover::toString).isEqualTo(DataPath.SHARED_MEMORY);
                });
            }

            assertThat(mover.events()).isEmpty();
            if (mode == UpgradeMode.REQUIRED) {
                assertThat(mover.receivedByFabric()).isEqualTo(stayer.sent());
                assertThat(stayer.receivedByFabric()).isEqualTo(stayer.sent());
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"AUTO", "REQUIRED"})
    void unreadBytesMoveWithTheChannelAndItsOldLoopMayEnd(UpgradeMode mode) {
        try (Node other = Node.smc()) {
            Pair pair = Pair.upgraded(client.mode(mode), server.mode(mode));
            End mover = pair.server();
            mover.setReading(false);
            await(pair.client().send(MESSAGE));

            await(mover.channel().deregister());
            server.close();
            pair.client().send(MESSAGE);
            await(other.group().register(mover.channel()));
            mover.setReading(true);

            mover.awaitReceived(2 * MESSAGE);
            pair.exchangeUntil(DataPath.SHARED_MEMORY).assertUsesFabric();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1000, MIB})
    void aGracefulShutdownDeliversWhatWasWrittenAndFreesEverything(int length) {
        Footprint before = Footprint.now();
        Pair pair = Pair.upgraded(client, server);
        pair.server().setReading(false);
        await(pair.client().send(length));

        client.close();

        assertThat(pair.client().events()).containsExactly(End.Event.INACTIVE);
        pair.server().setReading(true);
        pair.server().awaitCleanEnd(length);
        server.close();
        before.awaitRestored();
    }

    @Test
    void epollsOwnChannelsWorkBesideBusyRings() throws IOException {
        Pair pair = Pair.upgraded(client, server);
        pair.client().answer();
        pair.server().answer();
        pair.client().send(1);
        ChannelFuture bound = new Bootstrap()
                .group(server.group())
                .channel(EpollDatagramChannel.class)
                .handler(new SimpleChannelInboundHandler<DatagramPacket>() {
                    @Override
                    protected void channelRead0(ChannelHandlerContext ctx, DatagramPacket packet) {
                        ctx.writeAndFlush(new DatagramPacket(packet.content().retain(), packet.sender()));
                    }
                })
                .bind(InetAddress.getLoopbackAddress(), 0);
        await(bound);

        try (DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            socket.setSoTimeout((int) Waiting.DEADLINE.toMillis());
            socket.connect(bound.channel().localAddress());
            byte[] answer = new byte[3];
            socket.send(new java.net.DatagramPacket(new byte[] {1, 2, 3}, 3));
            socket.receive(new java.net.DatagramPacket(answer, 3));
            assertThat(answer).containsExactly(1, 2, 3);
        }

        eventually(() -> assertThat(pair.client().receivedByFabric()).isGreaterThan(100));
        server.close();
        assertThat(bound.channel().isOpen()).isFalse();
    }

    @Test
    void closeRacesWritesFromOtherThreads() throws InterruptedException {
        Footprint before = Footprint.now();
        CloseRace.run(client, server, Scale.of(40, 1000));
        client.close();
        server.close();
        before.awaitRestored();
    }

    /** Any turn may allocate, and so run out of memory: the JDK recompiles a method handle at its 128th call, say. */
    @Test
    void aTurnOutlivesAShortageInItsReportToNetty() {
        IoHandler handler = SmcIoHandler.newFactory().newHandler(new ThreadAwareExecutor() {
            @Override
            public boolean isExecutorThread(Thread thread) {
                return true;
            }

            @Override
            public void execute(Runnable task) {
                throw new RejectedExecutionException();
            }
        });
        AtomicInteger reports = new AtomicInteger();
        try {
            handler.run(new IoHandlerContext() {
                @Override
                public boolean canBlock() {
                    return false;
                }

                @Override
                public long delayNanos(long now) {
                    return 0;
                }

                @Override
                public long deadlineNanos() {
                    return -1;
                }

                @Override
                public boolean shouldReportActiveIoTime() {
                    reports.incrementAndGet();
                    throw new OutOfMemoryError("injected");
                }
            });
        } finally {
            handler.destroy();
        }
        assertThat(reports).hasValue(1);
    }
}
