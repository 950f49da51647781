package io.nettysmc.engine.shm;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.linux.Bytes;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.loop.EpollWait;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.Loops;
import io.nettysmc.engine.rendezvous.Endpoints;
import io.nettysmc.engine.rendezvous.LocalPeer;
import io.nettysmc.engine.rendezvous.NamespaceChannel;
import io.nettysmc.engine.settings.Limits;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.StreamPath;
import io.nettysmc.engine.stream.Connection;
import io.nettysmc.engine.stream.KernelTcpSocket;
import io.nettysmc.engine.stream.StreamContext;
import io.nettysmc.engine.upgrade.Budget;
import io.nettysmc.engine.upgrade.Pairing;
import io.nettysmc.engine.upgrade.Upgrade;
import io.nettysmc.engine.upgrade.UpgradeHost;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;

/** The engine under test: one connection, on a loop and a clock that the test turns. */
final class RealEnd {
    static final int RING = Limits.MIN_RING_SIZE;
    static final long HANDSHAKE_NANOS = TimeUnit.SECONDS.toNanos(5);
    /** The budget has room for three rings, and a connection takes two. */
    static final Limits LIMITS =
            new Limits(3 * RING, 3 * RING, RING, RING, 4 * RING, 4, 4, 4, HANDSHAKE_NANOS, 1L << 40);

    private static final long WAIT_NANOS = TimeUnit.SECONDS.toNanos(30);
    private static final long NAP_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    final Connection connection;
    final Upgrade upgrade;
    final Budget budget = new Budget(LIMITS);
    final StringBuilder received = new StringBuilder();
    boolean reading = true;
    boolean ended;
    IOException readError;

    private final EpollWait epoll = new EpollWait();
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final Loop loop = Loops.strictBut(Void.class, epoll, tasks::add, () -> this.now);
    private final StreamContext context =
            new StreamContext(loop, ByteBuffer.allocateDirect(StreamContext.SCRATCH_SIZE));
    private final UpgradeHost host = new UpgradeHost(
            loop,
            budget,
            List.of(new Pairing<LocalPeer>(NamespaceChannel::rendezvous, new ShmFabric(loop, budget))),
            () -> TimeUnit.NANOSECONDS.toMillis(this.now));
    private final Bytes buffer = new Bytes(4096);
    private long now;
    private boolean closed;

    /** Takes over a connected socket, and starts to wait for the peer at once. */
    RealEnd(InetSocket socket, Endpoints endpoints) throws IOException {
        SocketSettings settings = new SocketSettings();
        settings.upgradeThreshold = 0;
        connection = new Connection(new KernelTcpSocket(socket), settings, Loops.NOBODY, this::read);
        upgrade = new Upgrade(connection, null);
        connection.enter(context);
        upgrade.start(host, endpoints);
        settings.upgradeThreshold = Integer.MAX_VALUE;
    }

    private void read() {
        try {
            while (reading && !ended && connection.reader().isReadable()) {
                int count = connection.reader().read(buffer.address, buffer.buffer.capacity());
                ended = count < 0;
                received.append(new String(buffer.first(count), StandardCharsets.ISO_8859_1));
            }
        } catch (IOException e) {
            readError = e;
            ended = true;
        }
    }

    void write(String text) throws IOException {
        buffer.put(text.getBytes(StandardCharsets.ISO_8859_1));
        assertThat(connection.writer().write(buffer.address, text.length())).isEqualTo(text.length());
    }

    /** Returns whether the loop found nothing to do, and could sleep. */
    private boolean turn() {
        while (!tasks.isEmpty()) {
            tasks.remove().run();
        }
        loop.work().runTimers(now);
        loop.work().poll();
        loop.work().runJobs();
        boolean idle = loop.work().arm();
        int events = epoll.select(idle ? NAP_NANOS : 0);
        loop.work().disarm();
        return idle && events == 0;
    }

    void runUntil(Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + WAIT_NANOS;
        while (!condition.call()) {
            assertThat(deadline - System.nanoTime()).as("time left to wait").isPositive();
            turn();
        }
    }

    void runUntilAsleep() throws Exception {
        runUntil(this::turn);
    }

    void advance(long nanos) {
        now += nanos;
    }

    /** How long it is until the first timer is due. There must be one. */
    long nanosUntilTimer() {
        return loop.work().nextDeadline() - now;
    }

    boolean hasTimers() {
        return loop.work().hasTimers();
    }

    boolean hasLinks() {
        return host.isBusy();
    }

    StreamPath path() {
        return upgrade.status().path();
    }

    /** Waits for the attempt, or the rings, to end. */
    Reason awaitRefusal() throws Exception {
        runUntil(() -> path() == StreamPath.TCP && upgrade.status().refusal().reason() != Reason.NOT_YET);
        return upgrade.status().refusal().reason();
    }

    void close() throws Exception {
        upgrade.stop();
        connection.close(() -> closed = true);
        runUntil(() -> {
            advance(NAP_NANOS);
            return closed;
        });
        context.close();
        host.close();
        epoll.close();
        budget.takeMemory(this, LIMITS.memoryBudget());
        assertThat(loop.work().hasTimers()).as("timers left").isFalse();
    }
}
