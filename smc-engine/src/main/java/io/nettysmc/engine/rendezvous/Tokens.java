package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.stream.Connection;
import org.jspecify.annotations.Nullable;

/** One connection's {@link TokenExchange} and the timer of its {@link TokenBoundary}, on whichever loop. */
final class Tokens {
    private final Connection connection;
    private final boolean client;
    private final LoopTimer holdTimer;
    private @Nullable Loop loop;

    /** Null until it is needed, since its random number is slow to make. */
    private @Nullable TokenExchange exchange;

    Tokens(Connection connection, boolean client) {
        this.connection = connection;
        this.client = client;
        this.holdTimer = new LoopTimer(connection.owner(), this::onHoldOver);
    }

    void attach(Loop target) {
        loop = target;
        if (exchange != null) {
            connection.tcpInput().reconsider(); // Sets the hold's timer again, if there was one.
        }
    }

    void detach() {
        holdTimer.cancel();
        loop = null;
    }

    TokenExchange exchange() {
        if (exchange == null) {
            exchange = new TokenExchange(
                    connection, client, token -> new TokenBoundary(token, System::nanoTime, this::scheduleHold));
        }
        return exchange;
    }

    boolean havePassed() {
        return exchange != null && exchange.isDone();
    }

    private void scheduleHold(long nanos) {
        if (loop != null) {
            loop.schedule(holdTimer, nanos);
        }
    }

    private void onHoldOver() {
        connection.tcpInput().reconsider();
        connection.wake();
    }
}
