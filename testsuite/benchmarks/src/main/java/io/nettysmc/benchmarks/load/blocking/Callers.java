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
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** A thread for each caller, which sends a request, waits for its echo, and compares the two. */
final class Callers implements Client {
    private final List<UnaryOperator<byte[]>> echoes = new ArrayList<>();
    private final Executor threads;
    private final Scenario scenario;

    /** Each caller gets an echo of its own, which has the server return a request. */
    Callers(Scenario scenario, Supplier<UnaryOperator<byte[]>> newEcho) {
        this.scenario = scenario;
        threads = Threads.of(scenario);
        while (echoes.size() < scenario.connections()) {
            echoes.add(newEcho.get());
        }
    }

    @Override
    public Future<?> run(Round round) {
        round.begin();
        List<CompletableFuture<Round>> parts = echoes.stream()
                .map(echo -> CompletableFuture.supplyAsync(() -> call(echo, round.newPart()), threads))
                .toList();
        return CompletableFuture.allOf(parts.toArray(CompletableFuture<?>[]::new))
                .thenRun(() -> {
                    round.end();
                    parts.forEach(part -> round.add(part.join()));
                });
    }

    private Round call(UnaryOperator<byte[]> echo, Round part) {
        byte[] request = new byte[scenario.size()];
        new Random().nextBytes(request);
        ByteBuffer stamp = ByteBuffer.wrap(request);
        long sentAt = System.nanoTime();
        do {
            // An earlier answer must not pass for this one.
            stamp.putLong(0, sentAt);
            if (!Arrays.equals(echo.apply(request), request)) {
                throw new IllegalStateException("The answer differs from the request");
            }
            long now = System.nanoTime();
            part.record(now - sentAt);
            sentAt = now;
        } while (!part.isOver(sentAt));
        return part;
    }

    /** The program knows no other path. Under the agent, the worker asks the engine instead. */
    @Override
    public List<String> paths() {
        return List.of(DataPath.TCP.name());
    }
}
