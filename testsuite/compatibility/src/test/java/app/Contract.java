package app;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.DefaultFileRegion;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.epoll.EpollDatagramChannel;
import io.netty.channel.socket.DatagramPacket;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcEventLoopGroup;
import java.net.InetSocketAddress;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * What must hold on every Netty release. {@code NettyReleasesTest} runs it in a JVM for each, with the property
 * {@code epoll} set to whether Netty's epoll works there.
 */
@Timeout(60)
class Contract {
    private static final String LOOPBACK = "127.0.0.1";
    private static final int LARGE = 6 << 20;

    private final EventLoopGroup serverGroup = new SmcEventLoopGroup(1);
    private final EventLoopGroup clientGroup = new SmcEventLoopGroup(1);
    private final End server = new End();
    private final End client = new End();
    private final Random random = new Random(1);

    @TempDir
    private Path folder;

    @BeforeEach
    @Timeout(60)
    void connect() throws Exception {
        client.connect(clientGroup, server.listen(serverGroup, LOOPBACK));
        server.channel();
    }

    @AfterEach
    void stop() throws Exception {
        assertTrue(clientGroup.shutdownGracefully(0, 10, SECONDS).await(60, SECONDS));
        assertTrue(serverGroup.shutdownGracefully(0, 10, SECONDS).await(60, SECONDS));
    }

    @Test
    void echo() throws Exception {
        transferBySharedMemory(client, server);
        transferBySharedMemory(server, client);
    }

    @Test
    void fileRegionsBeforeTheMove() throws Exception {
        assertEquals(0, transferFileRegions(1_000));
        assertEquals(DataPath.TCP, client.channel().dataPath());
    }

    @Test
    void fileRegionsAfterTheMove() throws Exception {
        moveToSharedMemory();
        assertUsedTheRing(transferFileRegions(LARGE));
    }

    @Test
    void halfClose() throws Exception {
        moveToSharedMemory();
        client.channel().shutdownOutput().sync();
        assertFalse(server.awaitInput());
        assertTrue(server.channel().isActive());
        assertUsedTheRing(transfer(server, client, LARGE));
        server.channel().close().sync();
        assertFalse(client.awaitInput());
    }

    @Test
    void backPressure() throws Exception {
        moveToSharedMemory();
        server.channel()
                .eventLoop()
                .submit(() -> server.channel().config().setAutoRead(false))
                .sync();
        byte[] moreThanAnyRing = randomBytes(20 << 20);
        long before = fabricRead(server);
        ChannelFuture write = client.send(moreThanAnyRing);
        assertFalse(write.await(200, MILLISECONDS), "The write completed, though nothing reads");
        client.channel().eventLoop().submit(() -> {}).sync();
        assertFalse(client.channel().isWritable());

        server.channel().config().setAutoRead(true);
        assertArrayEquals(moreThanAnyRing, server.receive(moreThanAnyRing.length));
        write.sync();
        assertUsedTheRing(fabricRead(server) - before);
        assertTrue(client.channel()
                .eventLoop()
                .submit(client.channel()::isWritable)
                .get());
    }

    @Test
    void registrationOnAnotherLoop() throws Exception {
        moveToSharedMemory();
        client.channel().deregister().sync();
        byte[] meanwhile = randomBytes(1_000);
        server.send(meanwhile);
        EventLoop other = serverGroup.next();
        other.register(client.channel()).sync();
        assertSame(other, client.channel().eventLoop());
        assertArrayEquals(meanwhile, client.receive(meanwhile.length));
        transferBySharedMemory(server, client);
    }

    @Test
    void shutdownOfTheGroupClosesAfterWhatWasWritten() throws Exception {
        moveToSharedMemory();
        byte[] last = randomBytes(10_000);
        client.send(last).sync();
        clientGroup.shutdownGracefully(0, 10, SECONDS).sync();
        assertFalse(client.channel().isOpen());
        assertArrayEquals(last, server.receive(last.length));
        assertFalse(server.awaitInput());
    }

    @Test
    void datagramsOnTheSameLoops() throws Exception {
        boolean epoll = Boolean.getBoolean("epoll");
        CompletableFuture<byte[]> arrived = new CompletableFuture<>();
        Class<? extends Channel> type =
                epoll ? EpollDatagramChannel.class.asSubclass(Channel.class) : NioDatagramChannel.class;
        Channel socket = new Bootstrap()
                .group(clientGroup)
                .channel(type)
                .handler(new SimpleChannelInboundHandler<DatagramPacket>() {
                    @Override
                    protected void channelRead0(ChannelHandlerContext ctx, DatagramPacket packet) {
                        arrived.complete(ByteBufUtil.getBytes(packet.content()));
                    }
                })
                .bind(LOOPBACK, 0)
                .sync()
                .channel();
        byte[] bytes = randomBytes(100);
        socket.writeAndFlush(
                        new DatagramPacket(Unpooled.wrappedBuffer(bytes), (InetSocketAddress) socket.localAddress()))
                .sync();
        assertArrayEquals(bytes, arrived.get());
    }

    /** Exchanges small messages until one has left TCP in each direction. */
    private void moveToSharedMemory() throws Exception {
        long byFabric;
        do {
            byFabric = transfer(client, server, 100) + transfer(server, client, 100);
        } while (byFabric < 200);
        assertEquals(DataPath.SHARED_MEMORY, client.channel().dataPath());
        assertEquals(DataPath.SHARED_MEMORY, server.channel().dataPath());
    }

    private void transferBySharedMemory(End from, End to) throws Exception {
        moveToSharedMemory();
        assertUsedTheRing(transfer(from, to, LARGE));
    }

    private static void assertUsedTheRing(long byFabric) {
        assertTrue(byFabric >= Traffic.LEAST_BY_FABRIC, "Only " + byFabric + " bytes came by shared memory");
    }

    /** Checks what arrives, and returns how much of it came by a fabric. */
    private long transfer(End from, End to, int length) throws Exception {
        long before = fabricRead(to);
        byte[] bytes = randomBytes(length);
        from.send(bytes).sync();
        assertArrayEquals(bytes, to.receive(length));
        return fabricRead(to) - before;
    }

    /** As {@link #transfer}, for a region that opens its file itself and then for one of an open file. */
    private long transferFileRegions(int length) throws Exception {
        long before = fabricRead(client);
        int offset = 7;
        byte[] bytes = randomBytes(length + 2 * offset);
        Path file = Files.write(folder.resolve("file"), bytes);
        server.channel().write(new DefaultFileRegion(file.toFile(), offset, length));
        server.channel()
                .writeAndFlush(new DefaultFileRegion(FileChannel.open(file), 0, length))
                .sync();
        assertArrayEquals(Arrays.copyOfRange(bytes, offset, offset + length), client.receive(length));
        assertArrayEquals(Arrays.copyOf(bytes, length), client.receive(length));
        return fabricRead(client) - before;
    }

    /** Asks on the loop, where the counts do not lag. */
    private static long fabricRead(End end) throws Exception {
        return end.channel()
                .eventLoop()
                .submit(() -> Traffic.fabricRead(end.channel().snapshot()))
                .get();
    }

    private byte[] randomBytes(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }
}
