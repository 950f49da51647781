package io.nettysmc.testsuite.behaviour;

import static io.nettysmc.testsuite.support.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.DefaultFileRegion;
import io.netty.channel.DefaultMessageSizeEstimator;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Pair;
import io.nettysmc.testsuite.support.Peer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A small write stays behind a queued message that adds nothing to the channel's pending bytes. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class WriteOrderTest {
    private static final int SIZE = 100;

    /** Netty reads the overhead once, so it takes a JVM of its own. */
    @AutoClose
    private final Peer withoutOverhead = Peer.start("-Dio.netty.transport.outboundBufferEntrySizeOverhead=0");

    enum Queued {
        FILE_REGION,
        EMPTY_BUFFER,
        BUFFER_ESTIMATED_AT_NOTHING
    }

    @ParameterizedTest
    @EnumSource
    void beforeItsFlush(Queued queued, @TempDir Path folder) {
        String file = folder.resolve("file").toString();
        withoutOverhead.run(there -> {
            for (UpgradeMode mode : List.of(UpgradeMode.OFF, UpgradeMode.REQUIRED)) {
                Pair pair = Pair.connect(there.mode(mode), there);
                pair.awaitPath(mode == UpgradeMode.OFF ? DataPath.TCP : DataPath.SHARED_MEMORY);
                assertOrder(pair, writerOf(queued, pair.client(), Path.of(file)));
            }
        });
    }

    @Test
    void afterAFlushThatLeftSome(@TempDir Path folder) {
        String file = folder.resolve("file").toString();
        withoutOverhead.run(there -> {
            Pair pair = Pair.connect(there.mode(UpgradeMode.REQUIRED), there).awaitPath(DataPath.SHARED_MEMORY);
            Channel channel = pair.client().channel();
            // The flush gives up after one write, and so leaves the second region queued while the ring has room.
            channel.config().setWriteSpinCount(1);
            DefaultFileRegion first = region(pair.client(), Path.of(file + 1));
            DefaultFileRegion second = region(pair.client(), Path.of(file + 2));
            assertOrder(pair, () -> {
                channel.write(first);
                return channel.writeAndFlush(second);
            });
        });
    }

    private static Supplier<ChannelFuture> writerOf(Queued queued, End end, Path file) throws IOException {
        Channel channel = end.channel();
        Object message = switch (queued) {
            case FILE_REGION -> region(end, file);
            case EMPTY_BUFFER -> Unpooled.EMPTY_BUFFER;
            case BUFFER_ESTIMATED_AT_NOTHING -> Unpooled.wrappedBuffer(end.next(SIZE));
        };
        return () -> {
            if (queued == Queued.BUFFER_ESTIMATED_AT_NOTHING) {
                // The pipeline keeps the estimator of its first write, whatever the configuration says later.
                channel.config().setMessageSizeEstimator(() -> any -> 0);
            }
            ChannelFuture written = channel.write(message);
            channel.config().setMessageSizeEstimator(DefaultMessageSizeEstimator.DEFAULT);
            return written;
        };
    }

    private static DefaultFileRegion region(End end, Path file) throws IOException {
        return new DefaultFileRegion(Files.write(file, end.next(SIZE)).toFile(), 0, SIZE);
    }

    private static void assertOrder(Pair pair, Supplier<ChannelFuture> earlier) {
        End client = pair.client();
        List<String> done = new CopyOnWriteArrayList<>();
        client.onLoop(() -> {
            earlier.get().addListener(write -> done.add("earlier"));
            assertThat(client.channel().unsafe().outboundBuffer().totalPendingWriteBytes())
                    .isZero();
            client.send(SIZE).addListener(write -> done.add("later"));
        });
        await(client.send(1));

        assertThat(done).containsExactly("earlier", "later");
        pair.server().awaitReceived(client.sent());
    }
}
