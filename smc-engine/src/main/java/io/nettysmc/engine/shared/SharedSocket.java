package io.nettysmc.engine.shared;

import io.nettysmc.engine.LateSocket;
import io.nettysmc.engine.SmcSocket;
import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.SocketOptions;
import io.nettysmc.engine.loop.FdSelector;
import io.nettysmc.engine.status.Status;
import io.nettysmc.engine.status.StreamPath;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A {@link LateSocket} from when the engine takes its stream until it is closed or given back. Any thread.
 *
 * <pre>
 *  OPEN &lt;--&gt; RETURNING --&gt; GIVEN_BACK
 *    +----------+--&gt; CLOSING --&gt; CLOSED      (OPEN also to GIVEN_BACK, CLOSED or EXITED)
 * </pre>
 */
public final class SharedSocket {
    /** Made beforehand, since the fault may be a full heap. */
    private static final IOException RESET = new ErrnoException("socket", ErrnoException.ECONNRESET);

    private static final int ALL_EVENTS = FdSelector.READABLE | FdSelector.WRITABLE | FdSelector.PEER_SHUT_DOWN;

    /** A return to plain TCP looks at its time-outs this often. */
    private static final long RETURN_CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** Is told of a fault that has reset a connection. It never throws. */
    @FunctionalInterface
    public interface Failures {
        void onReset(Throwable cause);
    }

    enum State {
        OPEN,
        /** It is returning to plain TCP. To the application it is neither readable nor writable. */
        RETURNING,
        GIVEN_BACK,
        /** One thread has begun to close it, and the others that use it must leave first. */
        CLOSING,
        CLOSED,
        /** It has been closed because the process is ending, which threads that still run must not notice. */
        EXITED;

        boolean endsWaits() {
            return this == GIVEN_BACK || this == CLOSING || this == CLOSED;
        }
    }

    final int fd;
    final SharedLoop loop;
    final SmcSocket socket;
    final Readiness readiness;

    // Guarded by the loop's lock.
    State state = State.OPEN;
    StreamPath path = StreamPath.TCP;

    @Nullable
    IOException failure;

    private final LateSocket late;
    private final SharedStream stream;
    private final Failures failures;
    private volatile boolean idle;

    SharedSocket(LateSocket late, SharedLoop loop, Failures failures) {
        this.fd = late.kernel().fd();
        this.late = late;
        this.loop = loop;
        this.socket = late.socket();
        this.failures = failures;
        this.readiness = new Readiness(this, loop);
        this.stream = new SharedStream(this);
    }

    /** Returns false if the loop has ended. */
    boolean tryAttach(boolean inSelector) throws IOException {
        loop.lock.lock();
        try {
            if (loop.hasEnded()) {
                return false;
            }
            try {
                loop.add(this);
                late.attach(loop.loop, new Listener());
                // The meeting begins now, and goes on even if no thread waits.
                loop.driver.tryTurn();
                loop.driver.afterCall(/* rearm= */ false);
                if (!inSelector) {
                    loop.driver.callBackground();
                }
                return true;
            } catch (Throwable t) {
                loop.remove(this);
                socket.detach(() -> {});
                throw t;
            }
        } finally {
            loop.lock.unlock();
        }
    }

    public SharedStream stream() {
        return stream;
    }

    /** Whether the engine holds the descriptor. It says no before the kernel frees the number. */
    public boolean isOpen() {
        return late.kernel().isOpen();
    }

    /** The options as the application has set them. */
    public SocketOptions options() {
        return socket.info().options();
    }

    /** Ends a call into the engine. */
    void unlock() {
        try {
            loop.driver.afterCall(path == StreamPath.RDMA);
            if (idle != (state == State.OPEN && late.isIdle())) {
                idle = !idle;
            }
        } finally {
            loop.lock.unlock();
        }
    }

    /** Which of epoll's events in {@code wanted} it has. It never throws, so that no other socket's event is lost. */
    int events(int wanted) {
        try {
            if (failure == null) {
                return state == State.OPEN && socket.isEstablished() ? stream.events(wanted) : 0;
            }
        } catch (Throwable t) {
            reset(t);
        }
        return wanted & ALL_EVENTS;
    }

    /** Has {@code selector} report the events of {@code mask}, or none for 0. */
    public void setInterest(SharedSelector selector, int mask) {
        loop.lock.lock();
        try {
            readiness.setInterest(selector, state == State.CLOSED || state == State.GIVEN_BACK ? 0 : mask);
        } finally {
            loop.lock.unlock();
        }
    }

    /** An option has changed that bears on bytes which are waiting. */
    public void onOptionChanged() {
        loop.lock.lock();
        try {
            if (state == State.OPEN) {
                socket.wake();
            }
        } finally {
            unlock();
        }
    }

    /** Whether {@link #tryGiveBack} is likely to succeed. */
    public boolean isIdle() {
        return idle;
    }

    /** Leaves the stream to the kernel, if an attempt to move has come to nothing. The engine may take it again. */
    public boolean tryGiveBack() {
        loop.lock.lock();
        try {
            boolean possible = state == State.OPEN && failure == null && late.isIdle() && stream.isAsInKernel();
            if (possible) {
                socket.detach(() -> {});
                leave(State.GIVEN_BACK);
            }
            return possible;
        } finally {
            unlock();
        }
    }

    /**
     * Returns the stream to plain TCP for good, for which it waits for the peer. If it throws, the connection has
     * either been reset or is as it was.
     */
    public void giveBack() throws IOException {
        loop.lock.lock();
        try {
            while (!tryReturnToPlain()) {
                readiness.await(() -> state != State.RETURNING, RETURN_CHECK_NANOS, /* interruptible= */ false);
            }
            socket.disown();
            leave(State.GIVEN_BACK);
        } finally {
            if (state == State.RETURNING) {
                state = State.OPEN;
                readiness.onNews();
            }
            unlock();
        }
    }

    private boolean tryReturnToPlain() throws IOException {
        if (state != State.OPEN && state != State.RETURNING) {
            throw new ErrnoException("socket", ErrnoException.EBADF);
        }
        if (failure != null) {
            throw failure;
        }
        state = State.RETURNING;
        return socket.tryReturnToPlain();
    }

    private void leave(State last) {
        state = last;
        loop.remove(this);
        readiness.clearInterests();
        readiness.onNews();
    }

    /** Ends the calls of all threads, as the first step of a close. */
    public void beginClosing() {
        loop.lock.lock();
        try {
            if (state == State.OPEN || state == State.RETURNING) {
                state = State.CLOSING;
                readiness.onNews();
            }
        } finally {
            loop.lock.unlock();
        }
    }

    /**
     * With SO_LINGER it waits, as the kernel does. {@code then} runs, under the lock, once the descriptor is closed.
     * Returns false, having done nothing, if the kernel has the stream again.
     */
    public boolean close(Runnable then) throws IOException {
        int linger = socket.info().settings().linger;
        loop.lock.lock();
        try {
            if (state == State.GIVEN_BACK) {
                return false;
            }
            if (failure != null) {
                disconnect();
            } else if (linger > 0 && isOpen()) {
                options().setResetOnClose(false); // The kernel must not linger too.
            }
            socket.close(() -> {
                then.run();
                readiness.onNews();
            });
            leave(State.CLOSED);
            if (linger > 0) {
                readiness.await(() -> !isOpen(), TimeUnit.SECONDS.toNanos(linger), false);
            }
            return true;
        } finally {
            unlock();
        }
    }

    /** Closes a socket on RDMA as the process ends, which the kernel cannot do for it. Under the lock. */
    void closeForExit() {
        if (socket.info().status().path() == StreamPath.RDMA) {
            state = State.EXITED;
            socket.close(() -> {});
        }
    }

    /** Ends the connection after a fault, so that both ends see a reset. It never throws. */
    public void fail(Throwable fault) {
        loop.lock.lock();
        try {
            reset(fault);
            readiness.onNews();
        } catch (Throwable ignored) {
            // The application's next call meets the failure, and its close tells the peer.
        } finally {
            loop.lock.unlock();
        }
    }

    private void reset(Throwable fault) {
        if (state != State.GIVEN_BACK && !socket.isClosed()) {
            failure = RESET;
            failures.onReset(fault);
            disconnect();
        }
    }

    private void disconnect() {
        try {
            late.kernel().disconnect();
        } catch (IOException | OutOfMemoryError ignored) {
            // The connection is gone already, or the close tries again.
        }
    }

    private final class Listener implements SmcSocket.Listener {
        @Override
        public void onEstablished() {
            readiness.onNews();
        }

        @Override
        public void onFailed(IOException cause) {
            failure = cause;
            readiness.onNews();
            failures.onReset(cause);
        }

        @Override
        public void onPathChanged(Status status) {
            path = status.path();
        }

        @Override
        public void onReady() {
            stream.resetIfBytesAreUnwanted();
            readiness.onNews();
        }
    }
}
