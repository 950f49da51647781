package io.nettysmc.engine.stream;

import io.nettysmc.engine.loop.LoopTimer;
import java.io.IOException;
import java.util.concurrent.TimeUnit;

/**
 * Sees a closed connection to its end, as the kernel does for a closed TCP socket. Usually that takes one step. The
 * descriptor is kept while a replay may be needed, and while the peer may still send a control record: that would
 * draw a reset from a closed socket, and destroy what it had not yet delivered.
 */
final class Closer {

    /** As long as Linux keeps an orphan in FIN-WAIT-2. */
    private static final long LIMIT_NANOS = TimeUnit.SECONDS.toNanos(60);

    private static final long SHORT_LINGER_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long FIRST_CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long SLOWEST_CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private enum Stage {
        /** Until the FIN has gone. */
        DELIVERING,
        /** Until the peer's kernel has acknowledged everything, which no event announces. */
        LINGERING,
        /** Until the CDC that announces the abort has arrived, so that the reset cannot overtake the ring's bytes. */
        ABORTING,
        CLOSED
    }

    private final Connection connection;
    private final StreamContext context;
    private final TcpSocket socket;
    private final boolean awaitsAcknowledgement;
    private final Runnable onClosed;
    private final LoopTimer timer;
    private final long deadline;

    private Stage stage;
    private long lingerDeadline;
    private long checkInterval = FIRST_CHECK_NANOS;

    Closer(
            Connection connection,
            StreamContext context,
            TcpSocket socket,
            boolean abort,
            int lingerSeconds,
            boolean expectsControl,
            Runnable onClosed) {
        this.connection = connection;
        this.timer = new LoopTimer(connection.scope, connection::step);
        this.context = context;
        this.socket = socket;
        this.awaitsAcknowledgement = expectsControl || lingerSeconds > 0;
        this.onClosed = onClosed;
        this.stage = abort ? Stage.ABORTING : Stage.DELIVERING;
        long now = context.loop.nanoTime();
        this.deadline = now + LIMIT_NANOS;
        this.lingerDeadline = lingerSeconds > 0 ? now + TimeUnit.SECONDS.toNanos(lingerSeconds) : deadline;
        context.closing.add(this);
    }

    void step() {
        if (stage == Stage.CLOSED) {
            return;
        }
        if (stage == Stage.DELIVERING && connection.isOutputFinished()) {
            stage = Stage.LINGERING;
        }
        boolean acknowledged = stage == Stage.LINGERING && isAcknowledged();
        if (acknowledged && awaitsAcknowledgement) {
            // A control record may have come with the acknowledgement. Left in the socket, it would make the close a
            // reset that the peer could not tell from one for its application's bytes.
            connection.tcpPath().input().reconsider();
        }
        if (stage != Stage.ABORTING) {
            connection.reader().catchUp();
            if (connection.reader().hasUnread() || connection.needsNewRings()) {
                stage = Stage.ABORTING;
            }
        }
        long now = context.loop.nanoTime();
        boolean done = switch (stage) {
            case LINGERING -> now - lingerDeadline >= 0 || acknowledged;
            case ABORTING -> now - deadline >= 0 || connection.ringPath().areRingsSettled();
            case DELIVERING, CLOSED -> now - deadline >= 0;
        };
        if (done) {
            closeNow();
        } else if (!timer.isScheduled()) {
            context.loop.schedule(timer, checkInterval);
            checkInterval = Math.min(2 * checkInterval, SLOWEST_CHECK_NANOS);
        }
    }

    private boolean isAcknowledged() {
        try {
            return !awaitsAcknowledgement || socket.unacknowledged() == 0;
        } catch (IOException e) {
            return true;
        }
    }

    /** Shortens the wait for bytes that the kernel holds already, and will deliver without us. */
    void shortenLingering() {
        long soon = context.loop.nanoTime() + SHORT_LINGER_NANOS;
        if (soon - lingerDeadline < 0) {
            lingerDeadline = soon;
        }
    }

    /** Closes now: with a reset, unless all that was accepted is with the kernel or the peer. */
    void closeNow() {
        if (stage != Stage.LINGERING) {
            socket.reset();
        }
        connection.dispose();
        onClosed.run();
    }

    void cancel() {
        stage = Stage.CLOSED;
        timer.cancel();
        context.closing.remove(this);
    }
}
