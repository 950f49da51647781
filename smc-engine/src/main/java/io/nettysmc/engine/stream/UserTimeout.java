package io.nettysmc.engine.stream;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.ring.ReaderReports;
import io.nettysmc.engine.ring.Rings;
import io.nettysmc.engine.settings.SocketSettings;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * TCP_USER_TIMEOUT for bytes in a ring. As on TCP, it fires when the peer has more unread bytes than its receive buffer
 * holds, and reads none for that long. The kernel's own is off meanwhile: during a detour it would find TCP's window
 * shut while the reader is busy with the ring.
 */
final class UserTimeout {
    private static final int CHECKS_PER_TIMEOUT = 4;

    private final TcpSocket socket;
    private final SocketSettings settings;
    private final Sender sender;
    private final Consumer<IOException> onTimeout;
    private final LoopTimer timer;

    /** Null unless the time is running. */
    private @Nullable Rings rings;

    private @Nullable Loop loop;
    private long progress;
    private long progressTime;

    UserTimeout(
            TcpSocket socket,
            SocketSettings settings,
            Sender sender,
            FaultScope scope,
            Consumer<IOException> onTimeout) {
        this.socket = socket;
        this.settings = settings;
        this.sender = sender;
        this.onTimeout = onTimeout;
        this.timer = new LoopTimer(scope, this::check);
    }

    /** Starts the time if TCP's window would be shut. Call it only while the option is set. */
    void update(Rings current, Loop currentLoop) {
        if (rings == null && isWindowShut(current)) {
            rings = current;
            loop = currentLoop;
            progress = progressOf(current);
            progressTime = currentLoop.nanoTime();
            socket.set(TcpSocket.Option.USER_TIMEOUT_SUSPENDED, 1);
            currentLoop.schedule(timer, timeoutNanos() / CHECKS_PER_TIMEOUT);
        }
    }

    private long timeoutNanos() {
        return TimeUnit.MILLISECONDS.toNanos(settings.userTimeoutMillis);
    }

    private boolean isWindowShut(Rings current) {
        int buffer = current.readers.peerReceiveBufferSize();
        if (sender.bytesBehindRing() <= buffer) {
            return sender.isBlocked();
        }
        // A reader does not report every read in a CDC, so where it tells more exactly, that decides.
        long read = current.readers.peerReadOffset();
        return read == ReaderReports.UNKNOWN || sender.offset() - read > buffer || sender.isBlocked();
    }

    /** A number that changes when the peer reads. */
    private long progressOf(Rings current) {
        long read = current.readers.peerReadOffset();
        try {
            return read != ReaderReports.UNKNOWN
                    ? read
                    : current.tx.peerConsumed() + sender.tcpBytes() - socket.unacknowledged();
        } catch (IOException e) {
            return progress;
        }
    }

    private void check() {
        Rings current = requireNonNull(rings);
        current.poll();
        if (settings.userTimeoutMillis == 0 || !isWindowShut(current)) {
            stop();
            return;
        }
        long now = requireNonNull(loop).nanoTime();
        long latest = progressOf(current);
        if (latest != progress) {
            progress = latest;
            progressTime = now;
        }
        if (now - progressTime < timeoutNanos()) {
            loop.schedule(timer, timeoutNanos() / CHECKS_PER_TIMEOUT);
        } else {
            stop();
            onTimeout.accept(new ErrnoException("recv", ErrnoException.ETIMEDOUT));
        }
    }

    /** Leaves the time-out to the kernel again. */
    void stop() {
        if (rings != null) {
            rings = null;
            timer.cancel();
            socket.set(TcpSocket.Option.USER_TIMEOUT_SUSPENDED, 0);
        }
    }
}
