package io.nettysmc.engine.shm;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.unix.Socket;
import io.nettysmc.engine.connection.Connection;
import io.nettysmc.engine.connection.Gather;
import io.nettysmc.engine.connection.KernelTcpSocket;
import io.nettysmc.engine.connection.SocketSettings;
import io.nettysmc.engine.connection.Workspace;
import io.nettysmc.engine.loop.EpollWait;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.Loops;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Route;
import io.nettysmc.engine.upgrade.Budget;
import io.nettysmc.engine.upgrade.Endpoints;
import io.nettysmc.engine.upgrade.Limits;
import io.nettysmc.engine.upgrade.Upgrade;
import io.nettysmc.engine.upgrade.UpgradeHost;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** The engine under test: one connection, on a loop and a clock that the test turns. */
final class RealEnd {
    static final int RING = Limits.MIN_RING_SIZE;
    static final long HANDSHAKE_NANOS = TimeUnit.SECONDS.toNanos(5);
    /** Room for one connection's rings, and a half. */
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
    private final Loop loop = Loops.strict(epoll, () -> this.now);
    private final Workspace workspace = new Workspace(loop);
    private final UpgradeHost host = new UpgradeHost(loop, budget, List.of(new ShmFabric(loop, budget)));
    private final ByteBuf buffer = Unpooled.wrappedBuffer(ByteBuffer.allocateDirect(4096));
    private long now;
    private boolean closed;

    /** Takes over a connected socket, and starts to wait for the peer at once. */
    RealEnd(Socket socket, Endpoints endpoints) throws IOException {
        SocketSettings settings = new SocketSettings();
        settings.upgradeThreshold = 0;
        connection = new Connection(new KernelTcpSocket(socket), settings, this::read);
        upgrade = new Upgrade(connection);
        connection.enter(workspace);
        upgrade.start(host, endpoints);
        settings.upgradeThreshold = Integer.MAX_VALUE;
    }

    private void read() {
        try {
            while (reading && !ended && connection.isReadable()) {
                ended = connection.read(buffer.clear()) < 0;
                received.append(buffer.toString(StandardCharsets.ISO_8859_1));
            }
        } catch (IOException e) {
            readError = e;
            ended = true;
        }
    }

    void write(String text) throws IOException {
        Gather data = workspace.gather();
        data.add(buffer.clear().writeBytes(text.getBytes(StandardCharsets.ISO_8859_1)));
        try {
            assertThat(connection.writeCapacity(text.length())).isPositive();
            assertThat(connection.write(data)).isEqualTo(text.length());
        } finally {
            data.clear();
        }
    }

    /** Returns whether the loop found nothing to do, and could sleep. */
    private boolean turn() {
        loop.runTimers(now);
        loop.poll();
        loop.runJobs();
        boolean idle = loop.arm();
        int events = epoll.select(idle ? NAP_NANOS : 0);
        loop.disarm();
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

    Route route() {
        return upgrade.status().route();
    }

    /** Waits for the attempt, or the rings, to end. */
    Reason awaitRefusal() throws Exception {
        runUntil(() -> route() == Route.TCP && upgrade.status().refusal().reason() != Reason.NOT_YET);
        return upgrade.status().refusal().reason();
    }

    void close() throws Exception {
        upgrade.stop();
        connection.close(() -> closed = true);
        runUntil(() -> {
            advance(NAP_NANOS);
            return closed;
        });
        workspace.close();
        host.close();
        epoll.close();
        budget.takeMemory(this, LIMITS.memoryBudget());
        assertThat(loop.hasTimers()).as("timers left").isFalse();
    }
}
