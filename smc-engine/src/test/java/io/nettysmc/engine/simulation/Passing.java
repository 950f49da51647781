package io.nettysmc.engine.simulation;

import static io.nettysmc.engine.simulation.World.check;

import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.loop.Loops;
import io.nettysmc.engine.upgrade.Upgrade;
import java.io.IOException;
import java.util.concurrent.TimeUnit;

/**
 * One application's attempts to pass its descriptor on. After a success the same application stands for the successor,
 * and must read exactly what the socket gives.
 */
final class Passing {
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    boolean hasBegun;

    /** Whether a stream that had records has become plain. */
    boolean returnedToPlain;

    /** Whether an attempt has reset the connection. */
    boolean failed;

    private final Host host;
    private final LoopTimer timer = new LoopTimer(Loops.NOBODY, this::onTimer);

    /** Null unless an attempt is under way. */
    private Upgrade upgrade;

    /** What the socket had given beyond the application's bytes when the descriptor was passed. */
    private Long surplus;

    Passing(Host host) {
        this.host = host;
    }

    boolean isUnderWay() {
        return upgrade != null;
    }

    void begin(Upgrade hostsUpgrade) {
        if (surplus == null && upgrade == null && !host.connection.tcpPath().isAllPlain()) {
            host.world.log(host, "pass", host.application.received);
            upgrade = hostsUpgrade;
            hasBegun = true;
            poll();
        }
    }

    private void onTimer() {
        if (!host.detached) {
            host.application.onReady();
        } else {
            host.machine.loop.schedule(timer, POLL_NANOS);
        }
    }

    void poll() {
        try {
            if (!upgrade.tryReturnToPlain()) {
                host.machine.loop.schedule(timer, POLL_NANOS);
                return;
            }
            host.world.log(host, "passed", host.application.received);
            upgrade.stop();
            returnedToPlain = true;
            surplus = host.socket.bytesRead - host.application.received;
        } catch (IOException e) {
            host.world.log(host, "passing failed: " + e, 0);
            failed = host.connection.failure() != null;
            check(!failed || hasExcuse(), "passing failed for no reason: " + e);
        }
        cancel();
        host.connection.wake();
    }

    /** An end that is passing its own descriptor reads nothing, as if it were stalled. */
    private boolean hasExcuse() {
        Application peer = host.application.peer;
        return host.ringsOnly
                || host.world.hasThrown
                || host.world.hasBrokenLink
                || peer.hasStalled
                || peer.outputShut
                || peer.host.machine.dead
                || peer.host.passing.hasBegun;
    }

    void cancel() {
        upgrade = null;
        timer.cancel();
    }

    void checkRead() {
        check(
                surplus == null || surplus == host.socket.bytesRead - host.application.received,
                host + " passed a stream that is not plain");
    }
}
