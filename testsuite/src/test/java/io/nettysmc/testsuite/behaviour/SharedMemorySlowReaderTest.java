package io.nettysmc.testsuite.behaviour;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelProgressiveFuture;
import io.netty.channel.ChannelProgressiveFutureListener;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.socket.SocketChannel;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Pair;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Adds the cases of the largest rings, which only shared memory gives by default. */
class SharedMemorySlowReaderTest extends SlowReaderContract {
    private static final int BULK_RING = 4 * MIB;

    SharedMemorySlowReaderTest() {
        super(Fabric.sharedMemory());
    }

    @Test
    void aWritersProgressFollowsItsReaderThroughALargeRing() {
        start(BULK_RING);
        Pair pair = Pair.upgraded(client, server);
        SocketChannel writer = pair.client().channel();
        pair.server().setReading(false);
        AtomicLong progress = new AtomicLong();
        writer.writeAndFlush(
                Unpooled.wrappedBuffer(pair.client().next(4 * BULK_RING)),
                writer.newProgressivePromise().addListener(new ChannelProgressiveFutureListener() {
                    @Override
                    public void operationProgressed(ChannelProgressiveFuture future, long sent, long total) {
                        progress.set(sent);
                    }

                    @Override
                    public void operationComplete(ChannelProgressiveFuture future) {}
                }));
        eventually(() -> assertThat(progress).hasValueGreaterThanOrEqualTo(BULK_RING));
        pair.client().outlastTimers(Duration.ofMillis(200)); // Far longer than a writer waits before a detour.
        long stalledAt = progress.get();

        readSlowly(pair.server(), BULK_RING / 8);

        eventually(() -> assertThat(progress).hasValueGreaterThanOrEqualTo(stalledAt + BULK_RING / 8));
        pair.server().setReading(true);
        pair.server().awaitReceived(4 * BULK_RING);
    }

    private static void readSlowly(End reader, int total) {
        for (long end = reader.received() + total; reader.received() < end; ) {
            long before = reader.received();
            reader.channel().read();
            eventually(() -> assertThat(reader.received()).isGreaterThan(before));
        }
    }

    @Test
    void theUserTimeoutFiresForBytesThatOnlyARingHolds() {
        start(BULK_RING);
        Pair pair = Pair.upgraded(client, server);
        pair.server().setReading(false);
        await(pair.client().send(MIB));

        pair.client().channel().config().setOption(EpollChannelOption.TCP_USER_TIMEOUT, 200);

        pair.client().awaitEvent(End.Event.INACTIVE);
        assertThat(pair.client().exceptions()).singleElement().asString().contains("Connection timed out");
    }

    @Test
    void theUserTimeoutSparesBytesThatWereReadOrThatASocketWouldHold() {
        start(BULK_RING);
        Pair pair = Pair.upgraded(client, server).exchange(MIB);
        pair.server().setReading(false);
        pair.client().channel().config().setOption(EpollChannelOption.TCP_USER_TIMEOUT, 20);
        await(pair.client().send(10 * KIB));
        pair.client().outlastTimers(Duration.ofMillis(200));

        assertThat(pair.client().channel().config().getOption(EpollChannelOption.TCP_USER_TIMEOUT))
                .isEqualTo(20);
        pair.server().setReading(true);
        pair.assertUsesFabric();
    }

    @Test
    void whatAResetPushesAtAPausedReaderComesOverManyTurns() {
        start(BULK_RING);
        Pair pair = Pair.upgraded(client, server);
        End reader = pair.server();
        List<Long> turns = new CopyOnWriteArrayList<>(List.of(0L));
        reader.setReading(false);
        reader.channel().pipeline().addFirst(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelReadComplete(ChannelHandlerContext ctx) {
                turns.add(reader.received());
            }
        });
        await(pair.client().send(BULK_RING));

        pair.client().reset();

        reader.awaitEvent(End.Event.INACTIVE);
        assertThat(reader.received()).isEqualTo(BULK_RING);
        assertThat(IntStream.range(1, turns.size()).mapToLong(i -> turns.get(i) - turns.get(i - 1)))
                .allMatch(bytes -> bytes < BULK_RING / 2);
    }
}
