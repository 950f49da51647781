package io.nettysmc.testsuite.status;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsuite.support.End;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** Keeps connections to an answering peer busy. Every byte of both directions is checked as it arrives. */
final class Load implements AutoCloseable {
    private final List<End> ends;
    private final CompletableFuture<Void> running;
    private volatile boolean stopped;

    Load(List<End> ends) {
        this.ends = ends;
        this.running = CompletableFuture.runAsync(this::run);
    }

    private void run() {
        Random sizes = new Random(1);
        while (!stopped) {
            for (End end : ends) {
                if (end.sent() - end.received() < 256 * KIB) {
                    end.send(1 + sizes.nextInt(48 * KIB));
                }
            }
            LockSupport.parkNanos(200_000);
        }
    }

    /** Fails unless all has come back. */
    @Override
    public void close() {
        stopped = true;
        await(running);
        for (End end : ends) {
            end.awaitReceived(end.sent());
            assertThat(end.events()).isEmpty();
        }
    }
}
