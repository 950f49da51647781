package io.nettysmc.benchmarks.load.blocking;

import io.nettysmc.benchmarks.load.Client;
import io.nettysmc.benchmarks.load.Round;
import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.channel.DataPath;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A thread for each caller, which sends a request, waits for its echo, and compares the two. */
final class Callers implements Client {
    private final List<UnaryOperator<byte[]>> echoes = new ArrayList<>();
    private final Executor threads;
    private final Supplier<UnaryOperator<byte[]>> newEcho;
    private Scenario scenario;

    /** Each caller gets an echo of its own, which has the server return a request. */
    Callers(Scenario scenario, Supplier<UnaryOperator<byte[]>> newEcho) {
        this.scenario = scenario;
        this.newEcho = newEcho;
        threads = Threads.of(scenario);
    }

    @Override
    public void use(Scenario next) {
        scenario = next;
        while (echoes.size() < scenario.connections()) {
            echoes.add(newEcho.get());
        }
    }

    @Override
    public Future<?> run(Round round) {
        // A part is slow to make, and a paced round would begin with a backlog.
        List<Round> tallies =
                Stream.generate(round::newPart).limit(scenario.connections()).toList();
        long start = round.begin();
        List<CompletableFuture<Round>> parts = IntStream.range(0, tallies.size())
                .mapToObj(caller ->
                        CompletableFuture.supplyAsync(() -> call(caller, start, round, tallies.get(caller)), threads))
                .toList();
        return CompletableFuture.allOf(parts.toArray(CompletableFuture<?>[]::new))
                .thenRun(() -> {
                    round.end();
                    parts.forEach(part -> round.add(part.join()));
                });
    }

    /** Paced callers take the schedule's slots in turn, and a latency counts from when its request was due. */
    private Round call(int caller, long start, Round clock, Round tally) {
        UnaryOperator<byte[]> echo = echoes.get(caller);
        long gap = scenario.rate() == 0 ? 0 : TimeUnit.SECONDS.toNanos(1) / scenario.rate();
        byte[] request = new byte[scenario.size()];
        new Random().nextBytes(request);
        ByteBuffer stamp = ByteBuffer.wrap(request);
        long due = gap == 0 ? System.nanoTime() : start + (caller + 1) * gap;
        do {
            while (gap > 0 && due - System.nanoTime() > 0) {
                LockSupport.parkNanos(due - System.nanoTime());
            }
            // An earlier answer must not pass for this one.
            stamp.putLong(0, due);
            if (!Arrays.equals(echo.apply(request), request)) {
                throw new IllegalStateException("The answer differs from the request");
            }
            long now = System.nanoTime();
            tally.record(now - due);
            due = gap == 0 ? now : due + gap * scenario.connections();
        } while (!clock.isOver(due));
        return tally;
    }

    /** The program knows no other path. Under the agent, the worker asks the engine instead. */
    @Override
    public List<String> paths() {
        return List.of(DataPath.TCP.name());
    }
}
