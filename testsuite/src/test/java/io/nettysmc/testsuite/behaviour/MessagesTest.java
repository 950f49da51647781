package io.nettysmc.testsuite.behaviour;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static io.nettysmc.testsuite.support.Waiting.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.CompositeByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.DefaultFileRegion;
import io.netty.channel.FileRegion;
import io.netty.util.AbstractReferenceCounted;
import io.netty.util.ReferenceCounted;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Footprint;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import io.nettysmc.testsuite.support.Sequence;
import io.nettysmc.testsuite.support.Waiting;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Every kind of message arrives intact and is released, on TCP and on the ring. */
class MessagesTest {
    private static final int RING = 16 * KIB;
    private static final int[] SIZES = {0, 1, 1000, RING + 1, 300 * KIB};
    /** Keeps a region away from the start of its file. */
    private static final int SKIPPED = 7;

    enum Kind {
        HEAP,
        DIRECT,
        UNPOOLED_DIRECT,
        READ_ONLY,
        SLICE,
        MIXED_COMPOSITE,
        COMPOSITE_OF_MORE_PARTS_THAN_AN_IOVEC,
        FILE_REGION,
        CUSTOM_REGION
    }

    @AutoClose
    private final Node client = Node.smc(new SmcIoHandlerConfig().setRingSize(RING));

    @AutoClose
    private final Node server = Node.smc(new SmcIoHandlerConfig().setRingSize(RING));

    @TempDir
    private Path folder;

    static Stream<Arguments> kindsAndModes() {
        return Stream.of(Kind.values())
                .flatMap(kind -> Stream.of(UpgradeMode.values()).map(mode -> arguments(kind, mode)));
    }

    /** OFF is all TCP, REQUIRED is all ring, and AUTO goes on until this kind of message has crossed the handover. */
    @ParameterizedTest
    @MethodSource("kindsAndModes")
    void arrives(Kind kind, UpgradeMode mode) throws IOException {
        Pair pair = Pair.connect(client.mode(mode), server.mode(mode));
        End writer = pair.client();

        long deadline = System.nanoTime() + Waiting.DEADLINE.toNanos();
        do {
            assertThat(deadline - System.nanoTime()).as("time left to upgrade").isPositive();
            for (int size : SIZES) {
                ReferenceCounted message = message(kind, writer.next(size));
                await(writer.channel().writeAndFlush(message));
                assertThat(message == Unpooled.EMPTY_BUFFER || message.refCnt() == 0)
                        .isTrue();
            }
            pair.server().awaitReceived(writer.sent());
        } while (mode == UpgradeMode.AUTO && pair.server().receivedByFabric() == 0);

        assertArrived(pair, mode);
    }

    @ParameterizedTest
    @EnumSource
    void oneFlushGathersAllKindsInOrder(UpgradeMode mode) throws IOException {
        Pair pair = Pair.connect(client.mode(mode), server.mode(mode));
        End writer = pair.client();
        List<Integer> completed = new CopyOnWriteArrayList<>();
        Random random = new Random(1);

        int count = 200;
        for (int i = 0; i < count; i++) {
            int index = i;
            Kind kind = Kind.values()[random.nextInt(Kind.values().length)];
            writer.channel()
                    .write(message(kind, writer.next(random.nextInt(2000))))
                    .addListener(write -> completed.add(write.isSuccess() ? index : -1));
        }
        writer.onLoop(() -> assertThat(writer.smc().snapshot().bytesWritten()).isZero());
        writer.channel().flush();

        assertArrived(pair, mode);
        eventually(() -> assertThat(completed)
                .isEqualTo(IntStream.range(0, count).boxed().toList()));
    }

    private static void assertArrived(Pair pair, UpgradeMode mode) {
        pair.server().awaitReceived(pair.client().sent());
        switch (mode) {
            case OFF -> assertThat(pair.server().receivedByFabric()).isZero();
            case REQUIRED ->
                assertThat(pair.server().receivedByFabric())
                        .isEqualTo(pair.client().sent());
            case AUTO -> pair.exchangeUntil(DataPath.SHARED_MEMORY).assertUsesFabric();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"OFF", "REQUIRED"})
    void aRegionThatReachesBeyondItsFileFails(UpgradeMode mode) throws IOException {
        End writer = Pair.connect(client.mode(mode), server.mode(mode)).client();
        Path file = Files.write(folder.resolve("short"), writer.next(100));

        Throwable cause = failureOf(writer.channel().writeAndFlush(new DefaultFileRegion(file.toFile(), 0, 200)));

        assertThat(cause).isInstanceOf(IOException.class).hasMessageContaining("smaller");
    }

    @Test
    void anUnknownMessageFailsAlone() {
        Pair pair = Pair.upgraded(client, server);

        assertThat(failureOf(pair.client().channel().writeAndFlush("text")))
                .isInstanceOf(UnsupportedOperationException.class)
                .hasMessageContaining("String");
        pair.assertUsesFabric();
    }

    @Test
    void tlsCrossesTheUpgradeAndClosesCleanly() {
        Pair pair = Pair.connect(Tls.client(client), Tls.server(server));

        pair.exchange(1).exchangeUntil(DataPath.SHARED_MEMORY).exchange(MIB);
        await(pair.client().send(MIB));
        pair.client().channel().close();

        pair.server().awaitCleanEnd(pair.client().sent());
        assertThat(pair.server().receivedByFabric()).isPositive();
    }

    @Test
    void aBufferKeptPastCloseStaysValid() {
        Footprint before = Footprint.now();
        BlockingQueue<ByteBuf> kept = new LinkedBlockingQueue<>();
        server.initializing(channel -> channel.pipeline().addLast(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext ctx, Object message) {
                kept.add(((ByteBuf) message).retainedDuplicate());
                ctx.fireChannelRead(message);
            }
        }));
        Pair pair = Pair.connect(client.mode(UpgradeMode.REQUIRED), server).exchange(5 * RING);
        Sequence expected = new Sequence(
                pair.client().channel().localAddress().getPort(),
                pair.server().channel().localAddress().getPort());
        assertThat(pair.server().receivedByFabric()).isEqualTo(5 * RING);

        client.close();
        server.close();
        before.awaitRestored();

        for (ByteBuf buffer : kept) {
            expected.verify(buffer.nioBuffer());
            buffer.release();
        }
        assertThat(expected.position()).isEqualTo(5 * RING);
    }

    private ReferenceCounted message(Kind kind, byte[] bytes) throws IOException {
        ByteBufAllocator allocator = ByteBufAllocator.DEFAULT;
        return switch (kind) {
            case HEAP -> allocator.heapBuffer().writeBytes(bytes);
            case DIRECT -> allocator.directBuffer().writeBytes(bytes);
            case UNPOOLED_DIRECT ->
                Unpooled.wrappedBuffer(
                        ByteBuffer.allocateDirect(bytes.length).put(bytes).flip());
            case READ_ONLY -> allocator.directBuffer().writeBytes(bytes).asReadOnly();
            case SLICE ->
                allocator
                        .directBuffer()
                        .writeInt(0)
                        .writeBytes(bytes)
                        .writeInt(0)
                        .slice(4, bytes.length);
            case MIXED_COMPOSITE -> composite(bytes, 5, i -> i % 2 == 0 ? Unpooled.directBuffer() : Unpooled.buffer());
            case COMPOSITE_OF_MORE_PARTS_THAN_AN_IOVEC -> composite(bytes, 1100, i -> Unpooled.directBuffer());
            case FILE_REGION -> {
                Path file = Files.write(Files.createTempFile(folder, null, null), new byte[SKIPPED]);
                Files.write(file, bytes, StandardOpenOption.APPEND);
                yield new DefaultFileRegion(file.toFile(), SKIPPED, bytes.length);
            }
            case CUSTOM_REGION -> new ArrayRegion(bytes);
        };
    }

    private static ByteBuf composite(byte[] bytes, int parts, IntFunction<ByteBuf> newPart) {
        CompositeByteBuf whole = Unpooled.compositeBuffer(Integer.MAX_VALUE);
        int length = Math.max(1, bytes.length / parts);
        for (int at = 0; at < bytes.length; at += length) {
            ByteBuf part = newPart.apply(whole.numComponents());
            whole.addComponent(true, part.writeBytes(bytes, at, Math.min(length, bytes.length - at)));
        }
        return whole;
    }

    private static final class ArrayRegion extends AbstractReferenceCounted implements FileRegion {
        private final ByteBuffer bytes;

        ArrayRegion(byte[] content) {
            bytes = ByteBuffer.wrap(content);
        }

        @Override
        public long transferTo(WritableByteChannel target, long position) throws IOException {
            assertThat(position).isEqualTo(transferred());
            return target.write(bytes);
        }

        @Override
        public long position() {
            return 0;
        }

        @Override
        public long count() {
            return bytes.limit();
        }

        @Override
        public long transferred() {
            return bytes.position();
        }

        @Override
        @Deprecated
        public long transfered() {
            return transferred();
        }

        @Override
        public FileRegion retain() {
            return (FileRegion) super.retain();
        }

        @Override
        public FileRegion retain(int increment) {
            return (FileRegion) super.retain(increment);
        }

        @Override
        public FileRegion touch() {
            return this;
        }

        @Override
        public FileRegion touch(Object hint) {
            return this;
        }

        @Override
        protected void deallocate() {}
    }
}
