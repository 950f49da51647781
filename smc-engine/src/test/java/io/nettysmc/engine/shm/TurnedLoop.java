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
import io.nettysmc.engine.settings.SocketSettings;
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
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** One of many loops that a test turns. It sleeps between turns, and only what would wake a real one makes it poll. */
final class TurnedLoop {
    final ShmFabric fabric;
    final List<End> ends = new ArrayList<>();

    private final EpollWait epoll = new EpollWait();
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final Loop loop;
    private final StreamContext context;
    private final UpgradeHost host;
    private final Bytes buffer = new Bytes(16);

    TurnedLoop(Budget budget, LongSupplier clock) {
        loop = Loops.strictBut(Void.class, epoll, tasks::add, clock);
        context = new StreamContext(loop, ByteBuffer.allocateDirect(StreamContext.SCRATCH_SIZE));
        fabric = new ShmFabric(loop, budget);
        host = new UpgradeHost(
                loop,
                budget,
                List.of(new Pairing<LocalPeer>(NamespaceChannel::rendezvous, fabric)),
                () -> TimeUnit.NANOSECONDS.toMillis(clock.getAsLong()));
    }

    /** Returns whether anything woke it. */
    boolean turn() {
        boolean timerDue = loop.work().hasTimers() && loop.work().nextDeadline() <= loop.nanoTime();
        if (epoll.select(0) == 0 && tasks.isEmpty() && !loop.work().hasJobs() && !timerDue) {
            return false;
        }
        runUntilAsleep();
        return true;
    }

    private void runUntilAsleep() {
        do {
            loop.work().disarm();
            while (!tasks.isEmpty()) {
                tasks.remove().run();
            }
            loop.work().runTimers(loop.nanoTime());
            loop.work().poll();
            loop.work().runJobs();
        } while (!loop.work().arm());
    }

    /** Ends the loop, whose connections have been closed. */
    void close() {
        context.close();
        host.close();
        epoll.close();
    }

    /** A connection's end, which looks for its peer after {@code threshold}. */
    final class End {
        final Connection connection;
        final Upgrade upgrade;
        long received;
        boolean ended;
        boolean closed;
        private boolean closing;

        End(InetSocket socket, Endpoints endpoints, int threshold) throws IOException {
            SocketSettings settings = new SocketSettings();
            settings.upgradeThreshold = threshold;
            connection = new Connection(new KernelTcpSocket(socket), settings, Loops.NOBODY, this::read);
            upgrade = new Upgrade(connection, null);
            connection.enter(context);
            upgrade.start(host, endpoints);
            ends.add(this);
        }

        boolean hasMoved() {
            return upgrade.status().path() == StreamPath.SHARED_MEMORY;
        }

        private void read() {
            try {
                while (!ended && !closing && connection.reader().isReadable()) {
                    int count = connection.reader().read(buffer.address, buffer.buffer.capacity());
                    ended = count < 0;
                    received += Math.max(0, count);
                }
            } catch (IOException e) {
                ended = true;
            }
        }

        void sendByte() throws IOException {
            assertThat(connection.writer().write(buffer.address, 1)).isOne();
        }

        void close() throws IOException {
            if (!closing) {
                closing = true;
                upgrade.stop();
                connection.close(() -> closed = true);
            }
        }
    }
}
