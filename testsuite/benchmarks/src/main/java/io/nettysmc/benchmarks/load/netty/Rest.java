package io.nettysmc.benchmarks.load.netty;

import io.nettysmc.benchmarks.load.Scenario;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Blocks loops that always poll between their rounds, when other cases need the cores. Any one thread at a time. */
final class Rest {
    private final Iterable<? extends Executor> loops;
    private final boolean needed;
    private volatile CompletableFuture<Boolean> over = new CompletableFuture<>();

    Rest(Iterable<? extends Executor> loops, Scenario scenario) {
        this.loops = loops;
        this.needed = scenario.variant().alwaysPoll();
    }

    void begin() {
        if (needed) {
            over = new CompletableFuture<>();
            loops.forEach(loop -> loop.execute(over::join));
        }
    }

    void end() {
        over.complete(true);
    }
}
