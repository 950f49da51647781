package io.nettysmc.testsuite.behaviour;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.DefaultFileRegion;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.unix.Socket;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.SmcSocketChannel;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import io.nettysmc.testsuite.support.TcpTable;
import io.nettysmc.testsuite.support.Waiting;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A reader that is paused or slow, and what each end then sees. A ring holds more than a socket, and must not show it.
 */
abstract class SlowReaderContract {
    private final Fabric fabric;

    @AutoClose
    Node client;

    @AutoClose
    Node server;

    SlowReaderContract(Fabric fabric) {
        this.fabric = fabric;
    }

    void start(int ringSize) {
        start(new SmcIoHandlerConfig().setRingSize(ringSize));
    }

    private void start(SmcIoHandlerConfig config) {
        config.setHandshakeTimeout(Waiting.DEADLINE);
        client = Node.smc(fabric, config).eager();
        server = Node.smc(fabric, config).eager();
    }

    /** Gives both loops several turns, and lets what is on the link arrive. */
    void settle() {
        Pair.upgraded(client, server).assertUsesFabric();
    }

    @Test
    void aPausedReaderGetsNothingWhileAFinWouldBeWaitingBehindTheBytes() {
        start(MIB);
        Pair pair = Pair.upgraded(client, server);
        pair.server().setReading(false);
        await(pair.client().send(MIB));
        await(pair.client().channel().close());
        TcpTable.awaitFin(pair.server().channel());
        settle();

        assertThat(pair.server().received()).isZero();
        assertThat(pair.server().events()).isEmpty();
        pair.server().setReading(true);
        pair.server().awaitCleanEnd(MIB);
        assertThat(pair.server().receivedByFabric()).isPositive();
    }

    /** The writer stays ahead for as long as it is let: each read waits until more has been sent. */
    @Test
    void aFinBoundsTheStreamWhateverThePeerGoesOnWriting() throws IOException {
        int ring = 16 * KIB;
        int message = KIB;
        start(ring);
        client.mode(UpgradeMode.REQUIRED);
        Epoll.ensureAvailability();
        Socket descriptor = Socket.newSocketStream();
        SmcSocketChannel channel = new SmcSocketChannel(descriptor.intValue());
        CompletableFuture<End> connected = client.adopt(channel);
        channel.connect(server.listen());
        End writer = await(connected);
        End reader = server.accept();
        reader.awaitPath(fabric.path());
        reader.setReading(false);
        reader.channel().pipeline().addFirst(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext ctx, Object read) {
                if (writer.sent() < 10L * ring) {
                    writer.onLoop(() -> writer.send(message));
                }
                ctx.fireChannelRead(read);
            }
        });
        await(writer.send(message));
        settle();

        descriptor.shutdown(false, true);

        reader.awaitEvent(End.Event.INACTIVE);
        assertThat(reader.received()).isBetween((long) message, (long) ring);
    }

    @ParameterizedTest(name = "{0}, rings of {1} KiB, a write of {2} KiB")
    @CsvSource({"AUTO, 16, 600", "AUTO, 1024, 1100", "REQUIRED, 16, 20"})
    void theUserTimeoutFiresOnAReaderThatHasStopped(UpgradeMode mode, int ringKib, int kib) {
        start(ringKib * KIB);
        client.mode(mode).option(EpollChannelOption.TCP_USER_TIMEOUT, 500);
        Pair pair = Pair.upgraded(client, server);
        pair.server().setReading(false);

        ChannelFuture write = pair.client().send(kib * KIB);

        pair.client().awaitEvent(End.Event.INACTIVE);
        assertThat(
                        write.cause() != null
                                ? write.cause()
                                : pair.client().exceptions().get(0))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("Connection timed out");
        pair.server().awaitEvent(End.Event.EXCEPTION);
    }

    @Test
    void aShortBudgetTakesOnlyRingsThatAreEmpty() {
        int ring = 16 * KIB;
        start(new SmcIoHandlerConfig()
                .setRingSize(ring)
                .setMemoryBudget(4 * ring)
                .setPeerMemoryBudget(4 * ring));
        Pair unread = Pair.upgraded(client, server);
        Pair idle = Pair.upgraded(client, server).exchange(100);
        unread.server().setReading(false);
        await(unread.client().send(ring / 2));

        Pair.connect(client, server).exchangeUntil(fabric.path());

        idle.awaitPath(DataPath.TCP);
        assertThat(unread.client().pathEvents()).noneMatch(event -> event.path() == DataPath.TCP);
        assertThat(unread.server().pathEvents()).noneMatch(event -> event.path() == DataPath.TCP);
        unread.server().setReading(true);
        unread.assertUsesFabric();
    }

    /** The JDK's file channel would close itself at an interrupt. Epoll's sendfile does not notice one. */
    @Test
    void aFileIsSentFromALoopThatIsInterrupted(@TempDir Path folder) throws IOException {
        start(MIB);
        Pair pair = Pair.upgraded(client, server);
        End writer = pair.client();
        try (FileChannel file = FileChannel.open(Files.write(folder.resolve("file"), writer.next(100 * KIB)))) {
            DefaultFileRegion region = new DefaultFileRegion(file, 0, 100 * KIB);
            writer.onLoop(() -> {
                Thread.currentThread().interrupt();
                writer.channel().writeAndFlush(region.retain());
                assertThat(Thread.interrupted()).isTrue();
            });

            pair.server().awaitReceived(100 * KIB);
            assertThat(pair.server().receivedByFabric()).isEqualTo(100 * KIB);
            assertThat(file.position()).isZero();
            region.release();
        }
    }
}
