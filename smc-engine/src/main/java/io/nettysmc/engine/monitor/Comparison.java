package io.nettysmc.engine.monitor;

import io.nettysmc.engine.monitor.StatusSocket.Answer;
import io.nettysmc.engine.status.Counter;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Measures a process with its fabrics off and on in turns. It runs inside that process, for as long as its command
 * stays connected, so a command that is killed or suspended leaves nothing behind.
 */
final class Comparison {
    static final Duration USUAL_TIME = Duration.ofMinutes(1);
    static final Duration SHORTEST_TIME = Duration.ofSeconds(1);
    static final Duration LONGEST_TIME = Duration.ofHours(1);

    /** A first pair warms the compiler up, and is not counted. */
    private static final int NUM_TURNS = 2 * (1 + ComparisonText.NUM_PAIRS);

    /** How long connections may take to change paths before a turn. */
    private static final Duration MOVING = Duration.ofSeconds(10);

    private static final int LOOK_MILLIS = 50;

    /** A process's counts at one moment, or what was added to them in one turn. */
    record Sample(double seconds, double cpuSeconds, double tcpBytes, double fabricBytes, double messages) {
        double bytes() {
            return tcpBytes + fabricBytes;
        }

        Sample since(Sample earlier) {
            return new Sample(
                    seconds - earlier.seconds,
                    cpuSeconds - earlier.cpuSeconds,
                    tcpBytes - earlier.tcpBytes,
                    fabricBytes - earlier.fabricBytes,
                    messages - earlier.messages);
        }
    }

    /** The comparison cannot go on, as the message says. */
    private static final class Abandoned extends Exception {
        private static final long serialVersionUID = 1L;

        Abandoned(String why) {
            super(why);
        }
    }

    private final Monitor monitor;
    private final StatusSocket command;
    private final Duration time;
    private boolean off;

    /** How many connections were on a fabric when they were last sent back to TCP. */
    private long numMoved = 1;

    Comparison(Monitor monitor, StatusSocket command, Duration time) {
        this.monitor = monitor;
        this.command = command;
        this.time = time;
    }

    static boolean admits(Duration time) {
        return time.compareTo(SHORTEST_TIME) >= 0 && time.compareTo(LONGEST_TIME) <= 0;
    }

    /** The most that one takes, if it measures for {@code time}. */
    static Duration limitFor(Duration time) {
        return time.plus(MOVING.multipliedBy(NUM_TURNS));
    }

    /** It throws if the command has gone. */
    Answer run() throws IOException {
        if (!admits(time)) {
            return Answer.failed("A comparison takes from 1 s to 1 h.");
        }
        if (!monitor.controls.tryBegin(this)) {
            return Answer.failed("Another comparison is under way.");
        }
        command.extend(limitFor(time));
        try {
            List<Sample> onFabric = new ArrayList<>();
            List<Sample> onTcp = new ArrayList<>();
            for (int turn = 0; turn < NUM_TURNS; turn++) {
                // On, off, off, on: a drift in the load then favours neither side.
                turn(turn % 4 == 1 || turn % 4 == 2);
                (off ? onTcp : onFabric).add(measure());
            }
            return Answer.ok(ComparisonText.of(onTcp.subList(1, onTcp.size()), onFabric.subList(1, onFabric.size())));
        } catch (Abandoned e) {
            return Answer.failed("Nothing was compared. " + e.getMessage());
        } finally {
            monitor.controls.end(this);
        }
    }

    /** A turn begins when most connections have changed paths. Some may have closed, or have fallen silent. */
    private void turn(boolean nextOff) throws IOException, Abandoned {
        if (nextOff && !off) {
            numMoved = Math.max(1, monitor.countOnFabric(false));
        }
        off = nextOff;
        waitFor(MOVING, () -> off ? monitor.countOnFabric(false) == 0 : monitor.countOnFabric(false) >= 0.9 * numMoved);
    }

    private Sample measure() throws IOException, Abandoned {
        Sample start = sample();
        waitFor(time.dividedBy(NUM_TURNS), () -> false);
        Sample turn = sample().since(start);
        if (turn.bytes() == 0) {
            throw new Abandoned("A turn had no traffic. Put the service under a steady load, or give a longer --time.");
        }
        if (!off && turn.fabricBytes() == 0) {
            throw new Abandoned("No traffic left TCP while it was allowed to. The command status says why.");
        }
        return turn;
    }

    private void waitFor(Duration limit, BooleanSupplier done) throws IOException, Abandoned {
        long deadline = System.nanoTime() + limit.toNanos();
        do {
            String whyOff = monitor.whySettingsAreOff();
            if (whyOff != null || !monitor.controls.tryTurn(this, off)) {
                throw new Abandoned(whyOff != null ? whyOff : "Somebody has used the kill switch meanwhile.");
            }
            command.pause(LOOK_MILLIS);
        } while (!done.getAsBoolean() && System.nanoTime() - deadline < 0);
    }

    private Sample sample() {
        monitor.updateTotals();
        return new Sample(
                System.nanoTime() / 1e9,
                Processes.ownCpuSeconds(),
                total(Counter.TCP_BYTES_SENT, Counter.TCP_BYTES_RECEIVED),
                total(
                        Counter.SHARED_MEMORY_BYTES_SENT,
                        Counter.SHARED_MEMORY_BYTES_RECEIVED,
                        Counter.RDMA_BYTES_SENT,
                        Counter.RDMA_BYTES_RECEIVED),
                total(Counter.FLUSHES));
    }

    private long total(Counter... counters) {
        return Stream.of(counters).mapToLong(monitor.totals::get).sum();
    }
}
