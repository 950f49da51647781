package io.nettysmc.testsuite.process;

import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.util.concurrent.EventExecutor;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcEventLoopGroup;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.testsuite.support.Agent;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.Statuses;
import io.nettysmc.testsuite.support.Tool;
import java.io.File;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The application uses up the JVM's memory for a while, with connections coming, going and busy. */
class MemoryFullTest {
    private static final int LOOPS = 2;

    /** Between two events of the traffic that goes on for as long as the shortage does. */
    private static final int PACE_MILLIS = 100;

    private static final long SHORTAGE_NANOS = 1_500_000_000;

    /** In the peer: what takes up its memory. */
    private static Object[] ballast;

    @TempDir
    private File folder;

    @AutoClose
    private Peer peer;

    @AutoClose
    private final Node node = Node.smc().eager();

    private InetSocketAddress serve(boolean underTheAgent) {
        String[] flags = {
            "-Xmx48m",
            "-XX:MaxDirectMemorySize=32m",
            "-Dio.netty.leakDetection.level=disabled",
            "-Dio.nettysmc.meetingTimeoutMillis=1min"
        };
        peer = underTheAgent
                ? Agent.start(flags)
                        .use(() -> Node.epoll(new MultiThreadIoEventLoopGroup(LOOPS, EpollIoHandler.newFactory())))
                : Peer.start(flags)
                        .use(() -> Node.smc(Fabric.sharedMemory(), new SmcEventLoopGroup(LOOPS))
                                .eager());
        return peer.get(there -> {
            // Netty's own loop ends if a task runs out of memory and so does the line that reports it.
            Logger.getLogger("").setLevel(Level.OFF);
            return there.answering().listen();
        });
    }

    /** Moving takes no direct memory, and so neither fails nor waits for the JDK's collections. */
    @ParameterizedTest(name = "under the agent: {0}")
    @ValueSource(booleans = {false, true})
    void connectionsAreAcceptedAndMoveWhileDirectMemoryIsFull(boolean underTheAgent) {
        InetSocketAddress address = serve(underTheAgent);
        peer.run(there -> fill(ByteBuffer::allocateDirect, 1024));

        List<End> ends = connect(address);

        peer.run(there -> ballast = null);
        assertServed(ends);
    }

    @Test
    void theLoopsOutliveAFullHeap() throws Exception {
        InetSocketAddress address = serve(false);
        // Take every path once first: any class, even Netty's, stays broken if it is first needed on a full heap.
        assertServed(connect(address));
        node.ends().forEach(End::reset);
        // Netty's loop reports a task's exception with a string constant, which is allocated at its first use.
        peer.run(there -> there.group()
                .forEach(loop -> loop.execute(() -> {
                    throw new IllegalStateException("A first failed task");
                })));
        List<End> busy = connect(address);
        assertServed(busy);
        busy.forEach(end -> {
            end.answer();
            end.send(64);
        });

        CompletableFuture<Void> shortage = fillHeapForAWhile();
        while (!shortage.isDone()) {
            node.startConnecting(address);
            Thread.sleep(PACE_MILLIS);
        }
        await(shortage);
        // Netty's acceptor pauses at any exception of its own, and for good if it has no memory to schedule the end.
        peer.run(there -> there.listener().config().setAutoRead(true));

        assertServed(connect(address));
        peer.run(there -> assertThat(there.group()).noneMatch(EventExecutor::isShuttingDown));
        // Each is still served, or has been told that it is not. One that hung would never see its peer's close.
        busy.forEach(End::stopAnswering);
        busy.forEach(end -> end.channel().shutdownOutput());
        busy.forEach(end -> end.awaitEvent(End.Event.INACTIVE));
        assertThat(busy).allMatch(end -> end.received() > 0);
        peer.kill(); // Netty leaks the buffers that it had in hand.
    }

    /**
     * The loops' first wait of less than a millisecond comes when the heap is full. It fails, so the code that recovers
     * has its first use on a full heap too. A status request does the same to the status thread, but only in some runs.
     */
    @Test
    void threadsOutliveTheirFirstFaultOnAFullHeap() throws Exception {
        InetSocketAddress address = serve(false);
        Statuses.of(Tool.STATUS, peer);
        peer.run(there -> {
            Runnable nothing = () -> {};
            there.group().forEach(loop -> await(loop.schedule(nothing, 0, MICROSECONDS)));
            there.group().forEach(loop -> loop.scheduleWithFixedDelay(nothing, 1_000_000, 500, MICROSECONDS));
        });

        CompletableFuture<Void> shortage = fillHeapForAWhile();
        Process request = Tool.STATUS.start(List.of(), List.of(), String.valueOf(peer.pid()));
        try {
            await(shortage);
        } finally {
            request.destroyForcibly();
        }

        peer.run(there -> assertThat(there.group()).noneMatch(EventExecutor::isShuttingDown));
        assertServed(connect(address));
        assertThat(Statuses.of(Tool.STATUS, peer).pid()).isEqualTo(peer.pid());
    }

    /**
     * Netty's own epoll loop ends if it runs out of memory as it accepts or reads, with the agent or without. So here
     * it does neither, and all the work during the shortage is the agent's: bytes arrive, and peers ask to move.
     * They ask once the heap is full: a move that it interrupts half-way is reset, which Netty would read.
     */
    @Test
    void theAgentEndsNoLoopOnAFullHeap() throws Exception {
        InetSocketAddress address = serve(true);
        List<End> ends = new ArrayList<>(connect(address));
        node.option(SmcChannelOption.UPGRADE, UpgradeMode.OFF);
        Stream.generate(() -> node.connect(address)).limit(2 * LOOPS).forEach(ends::add);
        assertServed(ends);
        peer.run(there -> there.backlog().forEach(end -> end.setReading(false)));

        CompletableFuture<Void> shortage = fillHeapForAWhile();
        eventually(() -> assertThat(fullMark()).hasContent("11"));
        for (int i = 0; !shortage.isDone(); i++) {
            End end = ends.get(i % ends.size());
            end.channel().config().setOption(SmcChannelOption.UPGRADE, UpgradeMode.AUTO);
            end.send(64);
            Thread.sleep(PACE_MILLIS);
        }
        await(shortage);

        peer.run(there -> {
            assertThat(there.group()).noneMatch(EventExecutor::isShuttingDown);
            there.backlog().forEach(end -> end.setReading(true));
        });
        assertServed(ends);
        node.option(SmcChannelOption.UPGRADE, UpgradeMode.AUTO);
        assertServed(connect(address));
        peer.kill();
    }

    private CompletableFuture<Void> fillHeapForAWhile() {
        File mark = fullMark();
        return CompletableFuture.runAsync(
                () -> peer.run(there -> {
                    IntFunction<Object> arrays = byte[]::new;
                    try (OutputStream out = new FileOutputStream(mark)) {
                        out.write('1'); // Only the first call needs heap.
                        fill(arrays, 2);
                        out.write('1');
                        for (long start = System.nanoTime(); System.nanoTime() - start < SHORTAGE_NANOS; ) {
                            fill(arrays, 2);
                        }
                        ballast = null;
                    }
                }),
                task -> new Thread(task).start());
    }

    /** The peer writes one byte to this file before it fills its heap, and another when that is full. */
    private File fullMark() {
        return new File(folder, "full");
    }

    private static void fill(IntFunction<Object> allocator, int step) {
        for (int size = MIB; size > 0; size /= step) {
            try {
                while (true) {
                    ballast = new Object[] {ballast, allocator.apply(size)};
                }
            } catch (OutOfMemoryError full) {
                // Smaller pieces may still fit.
            }
        }
    }

    private List<End> connect(InetSocketAddress address) {
        List<End> ends =
                Stream.generate(() -> node.connect(address)).limit(2 * LOOPS).toList();
        ends.forEach(end -> end.awaitPath(DataPath.SHARED_MEMORY));
        return ends;
    }

    private static void assertServed(List<End> ends) {
        ends.forEach(end -> end.send(100));
        ends.forEach(end -> end.awaitReceived(end.sent()));
    }
}
