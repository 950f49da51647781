package io.nettysmc.benchmarks.load.verbs;

import io.nettysmc.benchmarks.load.Transport;
import io.nettysmc.engine.verbs.Completions;
import java.io.IOException;

/** What a thread does after a poll that found nothing. The fastest way depends on the device and on the free cores. */
interface Waiter {
    void await() throws IOException;

    static Waiter of(Transport transport, Completions completions) throws IOException {
        if (transport == Transport.VERBS_SLEEP) {
            return new Sleeper(completions);
        }
        // On a single core, the peer cannot answer while this thread spins.
        return Runtime.getRuntime().availableProcessors() == 1 ? Thread::yield : Thread::onSpinWait;
    }
}
