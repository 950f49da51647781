package io.nettysmc.testsuite.behaviour;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static io.nettysmc.testsuite.support.Waiting.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.WriteBufferWaterMark;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A reader that stops holds its writer back, and a reader that asks gets what it asked for. */
class FlowControlTest {
    private static final int CHUNK = 64 * KIB;

    @AutoClose
    private final Node client = Node.smc();

    @AutoClose
    private final Node server = Node.smc();

    @ParameterizedTest
    @EnumSource(names = {"AUTO", "REQUIRED"})
    void theWaterMarksStopAndRestartTheWriter(UpgradeMode mode) {
        WriteBufferWaterMark marks = new WriteBufferWaterMark(2 * CHUNK, 4 * CHUNK);
        client.mode(mode).option(ChannelOption.WRITE_BUFFER_WATER_MARK, marks);
        Pair pair = Pair.upgraded(client, server.mode(mode));
        End writer = pair.client();
        pair.server().setReading(false);

        // More than the ring and the kernel together will take.
        int chunks = 1024;
        Future<Void> written = writer.stream(CHUNK, chunks);
        eventually(() -> writer.onLoop(() -> {
            assertThat(writer.channel().isWritable()).isFalse();
            assertThat(writer.smc().snapshot().bytesWritten()).isGreaterThan(mode == UpgradeMode.AUTO ? MIB : 0);
        }));
        writer.onLoop(() -> assertThat(writer.sent() - writer.smc().snapshot().bytesWritten())
                .isLessThanOrEqualTo(marks.high() + CHUNK));
        Pair.upgraded(client, server).assertUsesFabric();
        assertThat(written).isNotDone();
        assertThat(pair.server().received()).isZero();

        pair.server().setReading(true);
        await(written);
        pair.server().awaitReceived((long) chunks * CHUNK);
        assertThat(writer.channel().isWritable()).isTrue();
        pair.assertUsesFabric();
    }

    @Test
    void eachReadDeliversOneBufferOfTheAllocatorsSize() {
        server.option(ChannelOption.AUTO_READ, false)
                .option(ChannelOption.RECVBUF_ALLOCATOR, new FixedRecvByteBufAllocator(1000));
        Pair pair = Pair.upgraded(client, server);
        End reader = pair.server();
        await(pair.client().send(10_000));

        for (int reads = 1; reads <= 10; reads++) {
            reader.channel().read();
            reader.awaitReceived(1000L * reads);
            // A round trip through the loop, in which it could have read more.
            await(reader.send(1));
            pair.client().awaitReceived(reads);
            assertThat(reader.received()).isEqualTo(1000L * reads);
        }
        assertThat(reader.receivedByFabric()).isEqualTo(10_000);
    }

    @Test
    void closingFailsTheWritesThatWait() {
        Pair pair = Pair.connect(client.mode(UpgradeMode.REQUIRED), server);
        pair.server().setReading(false);
        ChannelFuture fits = pair.client().send(1000);
        ChannelFuture waits = pair.client().send(MIB);

        pair.client().channel().close();

        await(fits);
        assertThat(failureOf(waits)).isInstanceOf(ClosedChannelException.class);
    }

    @Test
    void writesToAClosedPeerSoonFail() {
        Pair pair = Pair.upgraded(client.option(ChannelOption.ALLOW_HALF_CLOSURE, true), server);
        await(pair.server().channel().close());
        pair.client().awaitEvent(End.Event.INPUT_SHUTDOWN);

        assertThat(failureOf(pair.client().stream(100, 1000))).isInstanceOf(IOException.class);
    }
}
