package io.nettysmc.testsuite.behaviour;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import io.nettysmc.testsuite.support.Waiting;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a busy ring costs its loop, and what it leaves for the loop's other work. It counts, and times nothing. */
abstract class BusyLoopContract {
    private static final int RING = 256 * KIB;
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final int WINDOWS = 4;

    private final Fabric fabric;
    private final Node client;
    private final Node server;

    BusyLoopContract(Fabric fabric) {
        this.fabric = fabric;
        client = node();
        server = node();
    }

    private Node node() {
        SmcIoHandlerConfig config = new SmcIoHandlerConfig().setRingSize(RING).setHandshakeTimeout(Waiting.DEADLINE);
        if (fabric.path() == DataPath.RDMA) {
            config.setRdmaPort(fabric.portName()); // Or a second link would be set up among the messages.
        }
        return Node.smc(fabric, config).mode(UpgradeMode.REQUIRED);
    }

    private Pair connect() {
        return Pair.connect(client, server).awaitPath(fabric.path());
    }

    @AfterEach
    void stop() {
        client.close();
        server.close();
    }

    /**
     * Code allocates when it first runs, and a loop may first sleep or yield at any time, so the quietest window is
     * judged. The result must not rely on C2, which the lab runs without.
     */
    @ParameterizedTest(name = "{2} bursts of {0} messages of {1} B")
    @CsvSource({"1, 64, 500", "20, 64, 50", "20, 20000, 10"})
    void allocatesNothingPerMessage(int messages, int size, int bursts) {
        CompletableFuture<BurstExchange> sending = new CompletableFuture<>();
        CompletableFuture<BurstExchange> answering = new CompletableFuture<>();
        client.initializing(channel -> sending.complete(new BurstExchange(channel, messages, size)));
        server.initializing(channel -> answering.complete(new BurstExchange(channel, messages, size)));
        Pair pair = connect();
        await(await(sending).fillRecycler());
        await(await(answering).fillRecycler());
        long[] loops = {threadOf(client), threadOf(server)};

        long least = Long.MAX_VALUE;
        for (int window = 0; window < WINDOWS; window++) {
            long before = allocatedBy(loops);
            await(await(sending).sendBursts(bursts));
            least = Math.min(least, allocatedBy(loops) - before);
        }

        assertThat(pair.client().receivedByFabric()).isEqualTo((long) WINDOWS * bursts * messages * size);
        // One object of the smallest size, for each burst, would be four times this.
        assertThat(least).as("bytes allocated").isLessThan(4L * bursts);
    }

    @SuppressWarnings("deprecation") // Thread.threadId() needs Java 19.
    private static long threadOf(Node node) {
        return await(node.group().submit(() -> Thread.currentThread().getId()));
    }

    private static long allocatedBy(long[] threads) {
        long[] bytes = THREADS.getThreadAllocatedBytes(threads);
        assertThat(bytes).doesNotContain(-1);
        return bytes[0] + bytes[1];
    }

    @Test
    void aRingThatIsNeverEmptyStarvesNothing() throws IOException {
        server.option(ChannelOption.AUTO_READ, false)
                .option(ChannelOption.RECVBUF_ALLOCATOR, new FixedRecvByteBufAllocator(1));
        Pair pair = connect();
        await(pair.client().send(RING / 2));
        pair.client().send(RING);
        try (Bystanders bystanders = new Bystanders(server)) {
            onEachRead(pair.server().channel(), bystanders::step);
            pair.server().setReading(true);
            bystanders.assertServed();
        }
        // Otherwise it would read the rest, byte by byte, once its peer has closed.
        await(pair.server().channel().close());
    }

    @Test
    void aWriterThatNeverPausesStarvesNothing() throws IOException {
        End writer = connect().client();
        try (Bystanders bystanders = new Bystanders(client)) {
            ChannelFutureListener again = new ChannelFutureListener() {
                @Override
                public void operationComplete(ChannelFuture write) {
                    if (write.isSuccess() && bystanders.step()) {
                        writer.send(1).addListener(this);
                    }
                }
            };
            // The first write waits for its flush, so the others come from inside the transport's own write loop.
            writer.onLoop(() -> {
                Channel channel = writer.channel();
                channel.write(channel.alloc().directBuffer().writeBytes(writer.next(1)))
                        .addListener(again);
                channel.flush();
            });
            bystanders.assertServed();
        }
    }

    private static void onEachRead(Channel channel, Runnable action) {
        await(channel.eventLoop()
                .submit(() -> channel.pipeline().addFirst(new ChannelInboundHandlerAdapter() {
                    @Override
                    public void channelRead(ChannelHandlerContext ctx, Object message) {
                        action.run();
                        ctx.fireChannelRead(message);
                    }
                })));
    }

    /** A loop's other work. It all falls due during one step of the ring's, and counts the steps until its turn. */
    private static final class Bystanders implements AutoCloseable {
        /** Enough for the loop to have settled into serving its ring. */
        private static final int DUE_AT = 500;
        /** Steps are of one byte, so within this many the ring can neither run empty nor fill. */
        private static final int PATIENCE = RING / 4;

        private final Map<String, CompletableFuture<Integer>> turns = new LinkedHashMap<>();
        private final List<Socket> peers = new ArrayList<>();
        private final Node node;
        private final Runnable task = newTurn("a task");
        private final Runnable scheduledTask = newTurn("a scheduled task");
        /** Only the loop uses it. */
        private int steps;

        Bystanders(Node node) throws IOException {
            this.node = node;
            addChannel("an epoll channel", Node.epoll(node.group()));
            addChannel(
                    "an SMC channel on TCP",
                    Node.smc(Fabric.sharedMemory(), node.group()).mode(UpgradeMode.OFF));
        }

        private Runnable newTurn(String name) {
            CompletableFuture<Integer> turn = new CompletableFuture<>();
            turns.put(name, turn);
            return () -> turn.complete(steps - DUE_AT);
        }

        private void addChannel(String name, Node listener) throws IOException {
            InetSocketAddress address = listener.listen();
            peers.add(new Socket(address.getAddress(), address.getPort()));
            Channel channel = listener.accept().channel();
            onEachRead(channel, newTurn(name));
        }

        /** Returns whether more steps can still show anything. */
        boolean step() {
            if (++steps == DUE_AT) {
                node.group().execute(task);
                node.group().schedule(scheduledTask, 0, TimeUnit.NANOSECONDS);
                try {
                    for (Socket peer : peers) {
                        peer.getOutputStream().write(0);
                    }
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
            return steps < DUE_AT + PATIENCE;
        }

        void assertServed() {
            turns.forEach((name, turn) ->
                    assertThat(await(turn)).as("steps before %s", name).isBetween(0, PATIENCE - 1));
        }

        @Override
        public void close() throws IOException {
            for (Socket peer : peers) {
                peer.close();
            }
        }
    }
}
