package io.nettysmc.engine.shm;

import static io.nettysmc.engine.shm.RealEnd.RING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.nettysmc.engine.linux.Bytes;
import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.linux.SharedFile;
import io.nettysmc.engine.loop.EpollWait;
import io.nettysmc.engine.loop.Job;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.LoopWork;
import io.nettysmc.engine.loop.Loops;
import io.nettysmc.engine.rendezvous.PeerProcess;
import io.nettysmc.engine.ring.Rings;
import io.nettysmc.engine.settings.Limits;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.upgrade.Budget;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two threads pass a number back and forth on each connection, through real rings, mailboxes and doorbells. */
class WakeUpStressTest {
    private static final int SCALE = Boolean.getBoolean("smc.full") ? 20 : 1;
    private static final int INTERRUPTION_ODDS = 500;
    private static final long STUCK_NANOS = TimeUnit.SECONDS.toNanos(30);
    private static final Limits LIMITS = new Limits(1 << 30, 1 << 30, RING, RING, RING, 1, 1, 1, 1, 1L << 40);
    private static final PeerProcess PEER = PeerProcess.inThisNamespace(MockPeer.THIS_PROCESS);

    private Side server;
    private Side client;

    /**
     * Each thread goes to sleep after a random few polls. Nothing else wakes it, so one lost wake-up stops that
     * connection for good. Many connections also race with being armed, and share the map's words.
     */
    @ParameterizedTest(name = "{0} connections, {1} hand-offs on each")
    @CsvSource({"1, 200000", "3, 100000", "300, 10000"})
    void noWakeUpIsLost(int connections, int handOffs) throws Exception {
        connect(connections, handOffs * SCALE);
        runTogether(server, client);
    }

    /**
     * A missing fence shows only if a write and an arming fall within nanoseconds of each other, which real sleeps
     * make rare. Here nobody sleeps, and every round is aimed at that moment. It goes on until each race has gone both
     * ways often.
     */
    @Test
    @Timeout(300)
    void aWriteThatRacesArmingIsSeenOrRungFor() throws Exception {
        assumeTrue(Runtime.getRuntime().availableProcessors() > 1, "One core cannot race with itself");
        connect(1, Integer.MAX_VALUE);
        Race race = new Race();
        runTogether(() -> race.run(server, client, 0), () -> race.run(client, server, 1));
    }

    @Test
    void aReaderOfADenseStreamIsWokenByItsTimerAndThenByTheDoorbellAgain() throws IOException {
        connect(1, 0);
        try {
            Side.Player writer = client.players.get(0);
            LoopWork reader = server.loop.work();
            for (int look = 0; look < Moderation.STREAK; look++) {
                IntStream.range(0, Moderation.DENSE_FLUSHES).forEach(writer::send);
                reader.poll();
            }
            reader.arm();
            writer.send(0);
            assertThat(client.doorbells()).isZero();
            assertThat(reader.nextDeadline() - server.loop.nanoTime()).isLessThanOrEqualTo(Moderation.NAP_NANOS);
            reader.disarm();

            reader.arm();
            writer.send(0);
            assertThat(client.doorbells()).isOne();
            assertThat(reader.hasTimers()).isFalse();
        } finally {
            server.close();
            client.close();
        }
    }

    private void connect(int connections, int lastNumber) throws IOException {
        server = new Side(lastNumber);
        client = new Side(lastNumber);
        server.link = server.fabric.serverLink(PEER, 1);
        client.link = client.fabric.join(PEER, server.link.id, server.link.invitation());
        assertThat(server.link.admitClient()).isTrue();
        for (int slot = 0; slot < connections; slot++) {
            int fd = SharedFile.create(MockPeer.LAYOUT.size());
            server.connect(fd);
            client.connect(fd).send(1);
            Linux.close(fd);
        }
    }

    private void runTogether(Callable<Long> first, Callable<Long> second) throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(2);
        try {
            for (Future<Long> doorbells : threads.invokeAll(List.of(first, second))) {
                assertThat(doorbells.get()).as("doorbells rung").isPositive();
            }
        } finally {
            threads.shutdown();
            server.close();
            client.close();
        }
    }

    /** Rounds in lockstep, in each of which one side answers while the other arms. */
    private static final class Race {
        private static final int MIN_OUTCOMES = 100;
        private static final int MAX_LEAD = 2000;
        private static final int JITTER = 32;
        private static final int SPINS_BEFORE_YIELD = 1000;

        /** The reader's state as a round begins. Each needs its own timing, since the writer's path differs. */
        private enum Start {
            /** No race. The writer catches up with the attention word, so that it has no cause to signal next time. */
            AWAKE,
            /** The connection is being polled: the race is between its CDC and its attention word. */
            HOT,
            /** The connection is armed already: the race is in the mailbox. */
            COLD
        }

        private static final Start[] STARTS = Start.values();

        private final long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(2L * SCALE);
        private final AtomicLong arrivals = new AtomicLong();
        /** How long the reader waits before it arms; if negative, how long the writer waits. */
        private final int[] leads = new int[STARTS.length];

        /** For each start, how often the reader found the write, and how often it went to sleep. */
        private final int[][] outcomes = new int[STARTS.length][2];

        private volatile boolean over;

        long run(Side own, Side other, int parity) {
            SplittableRandom random = new SplittableRandom(parity);
            try {
                own.loop.work().poll();
                for (int round = 0; !over; round++) {
                    Start start = STARTS[round / 2 % STARTS.length];
                    if (round % 2 == parity) {
                        write(own, start, random);
                    } else {
                        read(own, other, start, random);
                        if (hasGoneBothWays(Start.HOT) && hasGoneBothWays(Start.COLD) && System.nanoTime() - end > 0) {
                            break;
                        }
                    }
                }
            } finally {
                over = true;
            }
            return own.doorbells();
        }

        private boolean hasGoneBothWays(Start start) {
            return Arrays.stream(outcomes[start.ordinal()]).allMatch(count -> count >= MIN_OUTCOMES);
        }

        private void write(Side own, Start start, SplittableRandom random) {
            meet();
            delay(-leads[start.ordinal()], random);
            own.loop.work().runJobs();
            meet();
        }

        private void read(Side own, Side writer, Start start, SplittableRandom random) {
            if (start == Start.COLD) {
                own.loop.work().arm();
                own.loop.work().disarm();
            }
            long rung = writer.doorbells();
            meet();
            delay(leads[start.ordinal()], random);
            boolean asleep = start != Start.AWAKE && own.loop.work().arm();
            meet();
            if (over) {
                return;
            }
            if (asleep && writer.doorbells() == rung) {
                throw new AssertionError("A wake-up was lost, from " + start);
            }
            outcomes[start.ordinal()][asleep ? 1 : 0]++;
            int lead = leads[start.ordinal()] + (asleep ? 1 : -1);
            leads[start.ordinal()] = Math.max(-MAX_LEAD, Math.min(MAX_LEAD, lead));
            own.loop.work().disarm();
            own.loop.work().poll();
            if (!own.loop.work().hasJobs()) {
                throw new AssertionError("A write was neither seen nor marked, from " + start);
            }
        }

        private static void delay(int steps, SplittableRandom random) {
            for (int i = Math.max(0, steps) + random.nextInt(JITTER); i > 0; i--) {
                random.nextLong(i);
            }
        }

        /** A barrier that both threads leave at almost the same moment. */
        private void meet() {
            long both = (arrivals.getAndIncrement() | 1) + 1;
            for (int spins = 0; arrivals.get() < both && !over; spins++) {
                if (spins > SPINS_BEFORE_YIELD) {
                    Thread.yield();
                }
            }
        }
    }

    private static final class Side implements Callable<Long> {
        final EpollWait epoll = new EpollWait();
        final Loop loop = Loops.strict(epoll, System::nanoTime);
        final ShmFabric fabric = new ShmFabric(loop, new Budget(LIMITS));
        final List<Player> players = new ArrayList<>();
        final Bytes number = new Bytes(Integer.BYTES);
        final int lastNumber;
        ShmLink link;
        int playing;

        Side(int lastNumber) {
            this.lastNumber = lastNumber;
        }

        Player connect(int fd) throws IOException {
            int slot = fabric.poller.takeSlot();
            Memory segment = SharedFile.map(fd, MockPeer.LAYOUT.size());
            Player player = new Player(new ShmConduit(
                    fabric.poller,
                    link,
                    link.outlet,
                    slot,
                    slot,
                    fabric.budget.takeMemory(PEER, 1),
                    MockPeer.LAYOUT,
                    segment,
                    RING));
            players.add(player);
            playing++;
            return player;
        }

        @Override
        public Long call() {
            SplittableRandom random = new SplittableRandom(link.key.client() ? 1 : 2);
            while (playing > 0) {
                for (int polls = random.nextInt(1 << random.nextInt(8));
                        polls >= 0 && !loop.work().hasJobs();
                        polls--) {
                    loop.work().poll();
                }
                if (loop.work().runJobs() > 0) {
                    continue;
                }
                if (random.nextInt(INTERRUPTION_ODDS) == 0) {
                    interrupt();
                }
                sleep();
            }
            return doorbells();
        }

        long doorbells() {
            return loop.counters().get(Counter.DOORBELLS);
        }

        /** As when other work ends a sleep: the connections stay armed, but the peer rings no doorbell for a while. */
        private void interrupt() {
            loop.work().arm();
            loop.work().disarm();
            LockSupport.parkNanos(1);
        }

        private void sleep() {
            long start = System.nanoTime();
            if (loop.work().arm()) {
                epoll.select(STUCK_NANOS);
            }
            loop.work().disarm();
            if (System.nanoTime() - start >= STUCK_NANOS) {
                throw new AssertionError("A wake-up was lost: " + playing + " connections are stuck");
            }
        }

        void close() {
            players.forEach(player -> player.rings.conduit().release());
            fabric.close();
            epoll.close();
        }

        private final class Player {
            final Job job = new Job(Loops.NOBODY, this::answer);
            final Rings rings;
            int expected = link.key.client() ? 2 : 1;

            Player(ShmConduit conduit) {
                rings = new Rings(conduit, loop.counters(), () -> loop.submit(job));
                conduit.open(rings.listener());
            }

            void send(int value) {
                number.buffer.putInt(0, value);
                rings.tx.put(number.address, Integer.BYTES);
                rings.send();
            }

            private void answer() {
                if (rings.rx.readable() == 0) {
                    return;
                }
                assertThat(rings.rx.readable()).isEqualTo(Integer.BYTES);
                rings.take(number.address, Integer.BYTES);
                if (number.buffer.getInt(0) != expected) {
                    throw new AssertionError("Expected " + expected + ", not " + number.buffer.getInt(0));
                }
                if (expected < lastNumber) {
                    send(expected + 1);
                }
                expected += 2;
                playing -= expected > lastNumber ? 1 : 0;
            }
        }
    }
}
