package io.nettysmc.engine.stream;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.loop.FdSelector;
import io.nettysmc.engine.loop.Job;
import io.nettysmc.engine.ring.Rings;
import io.nettysmc.engine.ring.Snapshot;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.Traffic;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A non-blocking byte stream that behaves as a TCP socket does, whichever way its bytes travel. It belongs to the loop
 * that it has {@linkplain #enter entered}.
 *
 * <p>Its {@link #reader} and {@link #writer} move bytes, and wake it if they come upon other work. That work is done by
 * {@link #step}: it handles control messages, releases rings, wakes the handshakes that use the stream, and closes.
 */
public final class Connection {
    private static final int EVENTS = FdSelector.READABLE
            | FdSelector.URGENT
            | FdSelector.WRITABLE
            | FdSelector.PEER_SHUT_DOWN
            | FdSelector.EDGE_TRIGGERED;

    /** A connection only moves down this list. */
    private enum Phase {
        CONNECTING,
        OPEN,
        /** The application has closed it, and the {@link Closer} has yet to. */
        CLOSING,
        /** Some work has thrown, so that nothing but closing the descriptor is safe. */
        BROKEN,
        CLOSED
    }

    /** Whoever finds rings for the connection. It runs no handlers. */
    public interface Observer {
        /** This alone is called from inside a read or write, and must only count. */
        void onTcpTraffic(long bytes);

        /** Something may have changed. */
        void onWoken();

        /** The rings have been released, and the stream goes on without them. */
        void onDetached(Refusal why);
    }

    private final TcpSocket socket;
    private final SocketSettings settings;
    private final Runnable onReady;
    final FaultScope scope;
    private final Job job;
    private final TcpInput input;
    private final TcpOutput output;
    private final Receiver receiver;
    private final Sender sender;
    private final OutputEnd outputEnd;
    private final RingPath ringPath;
    private final TcpPath tcpPath;
    private final UserTimeout userTimeout;
    private final ReturnToPlain returnToPlain;
    private final ConnectionReader reader;
    private final ConnectionWriter writer;
    private final Errors errors = new Errors();

    private @Nullable StreamContext context;
    /** Null while the connection is on no loop. */
    private FdSelector.@Nullable Watch watch;

    private Phase phase = Phase.CONNECTING;
    private @Nullable Observer observer;
    private @Nullable Closer closer;
    private long numTransfers;

    /**
     * Creates a connection that calls {@code onReady}, outside any call to it, when there may be something to do. After
     * a fault, {@code scope} calls {@link #abort} and has it closed.
     */
    public Connection(TcpSocket socket, SocketSettings settings, FaultScope scope, Runnable onReady) {
        this.scope = scope;
        this.job = new Job(scope, this::onWoken);
        this.socket = socket;
        this.settings = settings;
        this.onReady = onReady;
        this.input = new TcpInput(socket, errors, this::onControl, this::onInputEnd);
        this.output = new TcpOutput(socket, input);
        this.receiver = new Receiver(input, socket, settings);
        DetourPolicy detours = new DetourPolicy(socket, settings, receiver::offset);
        this.sender = new Sender(output, input, detours, settings, scope, this::wake);
        this.userTimeout = new UserTimeout(socket, settings, sender, scope, this::fail);
        this.outputEnd = new OutputEnd(sender, output);
        this.ringPath = new RingPath(this, socket, receiver, sender, outputEnd, userTimeout);
        this.returnToPlain = new ReturnToPlain(this, input, output, receiver, sender, outputEnd);
        this.tcpPath = new TcpPath(socket, input, output, ringPath, returnToPlain, scope);
        this.reader = new ConnectionReader(this, receiver, errors);
        this.writer = new ConnectionWriter(this, sender, outputEnd, errors);
    }

    /** Starts waiting for the socket, which is connected or connecting, on the loop of {@code target}. */
    public void enter(StreamContext target) throws IOException {
        context = target;
        watch = target.loop.watch(socket.fd(), EVENTS, scope, this::onEvents);
    }

    /** Leaves the loop. There must be no rings. */
    public void exit() {
        if (watch != null) {
            watch.cancel();
            watch = null;
            context().loop.withdraw(job);
        }
    }

    /** Has {@code onReady} called on the loop's next turn. */
    public void wake() {
        if (watch != null) {
            context().loop.submit(job);
        }
    }

    boolean isOnLoop() {
        return watch != null;
    }

    StreamContext context() {
        return requireNonNull(context);
    }

    private void onEvents(int events) {
        input.onEvents(events);
        output.onEvents(events);
        step();
    }

    /** Nearly every wake-up on a fabric brings only new cursors, and need not go through a whole {@link #step}. */
    private void onWoken() {
        Rings rings = ringPath.rings();
        if (rings != null && rings.state.isUndisturbed() && hasNothingButRings()) {
            rings.respond();
            callApplication();
        } else {
            step();
        }
    }

    private boolean hasNothingButRings() {
        return phase == Phase.OPEN
                && receiver.isOnRingAlone()
                && sender.isOnRingAlone()
                && !outputEnd.hasBegun()
                && settings.userTimeoutMillis == 0;
    }

    /** Does all that is due, apart from the application's reads and writes, and then lets the application try those. */
    void step() {
        if (phase == Phase.CLOSING) {
            advance();
            requireNonNull(closer).step();
            return;
        }
        if (phase == Phase.OPEN && (!tcpPath.isAllPlain() || outputEnd.hasBegun())) {
            advance();
        }
        if (phase == Phase.OPEN) {
            requireNonNull(observer).onWoken();
        }
        callApplication();
    }

    private void callApplication() {
        writer.onReady();
        onReady.run();
    }

    /** The stream's own part of a step: control records, CDCs, the backlog and the FIN. */
    void advance() {
        StreamContext current = context();
        receiver.takeControl(current);
        Rings rings = ringPath.rings();
        if (rings != null) {
            rings.respond();
            ringPath.detachIfOver();
        }
        updateUserTimeout();
        returnToPlain.step(current);
        wakeIfInputWaits();
        try {
            if (!output.isFinished()) {
                sender.flushBacklog(current);
                output.flushControl(current);
                outputEnd.step(context(), !isOpen());
            }
        } catch (IOException e) {
            // A FIN that finds the connection reset takes no error from the socket, and the next read reports it.
            if (!ErrnoException.is(e, ErrnoException.ENOTCONN)) {
                onUnseenError(e);
            }
        }
    }

    private void onControl(ByteBuffer message) {
        if (Records.isOfReturnToPlain(Records.type(message))) {
            returnToPlain.onRecord(message);
        } else {
            ringPath.detachIfOver(); // The message may bring new rings.
            requireNonNull(input.control()).onMessage(message);
        }
        wake();
    }

    /** A control record may be next, and the application need not read again. */
    void wakeIfInputWaits() {
        if (receiver.needsSeek()) {
            wake();
        }
    }

    /** Keeps an error that the engine's own call has met for the application, since a socket reports it only once. */
    void onUnseenError(IOException cause) {
        output.fail();
        errors.keepForWrite(cause);
        input.endWith(cause);
    }

    void updateUserTimeout() {
        Rings rings = ringPath.rings();
        if (settings.userTimeoutMillis > 0 && rings != null && failure() == null) {
            userTimeout.update(rings, context().loop);
        }
    }

    /**
     * A FIN that no flag has announced means that the peer has died. If it left bytes unread in the ring, TCP would
     * have reset the connection, so a reset is reported.
     */
    private void onInputEnd() {
        if (isBroken()) {
            return;
        }
        receiver.onInputEnd();
        Rings rings = ringPath.rings();
        if (rings != null && !input.isEnded() && !rings.state.hasPeerAnnouncedAnEnd() && sender.isKnownUnread(rings)) {
            onUnseenError(new ErrnoException("recv", ErrnoException.ECONNRESET));
        }
    }

    /** The application has read or written {@code count} bytes, if that is positive. */
    void onTransfer(long count) {
        if (count > 0) {
            numTransfers++;
            if (!ringPath.hasRings() && isOpen()) {
                requireNonNull(observer).onTcpTraffic(count);
            }
        }
    }

    void countTransfers(long more) {
        numTransfers += more;
    }

    /**
     * Closes as TCP does: with a reset if SO_LINGER is 0 or input is unread, and otherwise after all that was accepted.
     * The descriptor may stay open for a while; {@code onClosed} runs, perhaps at once, when it no longer is.
     */
    public void close(Runnable onClosed) throws IOException {
        boolean kernelDoesItAll = tcpPath.isAllPlain() && settings.linger <= 0;
        if (!isOpen() || kernelDoesItAll) {
            dispose();
            onClosed.run();
            return;
        }
        phase = Phase.CLOSING;
        if (watch == null) {
            enter(context());
        }
        input.reconsider(); // Bytes may have arrived whose event the loop has not seen.
        reader.catchUp();
        receiver.takeControl(context()); // Unread bytes may lie behind a control record.
        boolean abort = settings.linger == 0 || failure() != null || returnToPlain.isLeaving() || receiver.hasUnread();
        ringPath.raise(abort ? Snapshot.ABORTED : Snapshot.CLOSED);
        if (!abort) {
            outputEnd.begin();
        }
        closer = new Closer(this, context(), socket, abort, settings.linger, input.expectsControl(), onClosed);
        step();
    }

    /** Closes a connection that is on no loop, from any thread. Unless the stream is plain, the peer sees a reset. */
    public void closeNow() {
        if (!tcpPath.isAllPlain()) {
            socket.reset();
        }
        dispose();
    }

    /** Whether the FIN has gone, or never will. */
    boolean isOutputFinished() {
        return output.isFinished();
    }

    /** Whether accepted bytes wait for new rings, which a closed connection does not get. */
    boolean needsNewRings() {
        return sender.needsNewRings();
    }

    void dispose() {
        phase = Phase.CLOSED;
        if (closer != null) {
            closer.cancel();
        }
        exit();
        userTimeout.stop();
        returnToPlain.discard();
        sender.discard();
        receiver.discard();
        socket.close();
        ringPath.release();
    }

    /** Declares the socket connected. It is called again after a change of loops. */
    public void open(Observer newObserver) {
        observer = newObserver;
        if (phase == Phase.CONNECTING) {
            phase = Phase.OPEN;
        }
    }

    public SocketSettings settings() {
        return settings;
    }

    public ConnectionReader reader() {
        return reader;
    }

    public ConnectionWriter writer() {
        return writer;
    }

    public TcpPath tcpPath() {
        return tcpPath;
    }

    public RingPath ringPath() {
        return ringPath;
    }

    /** Whether it has connected, and has neither been closed nor had a fault. */
    public boolean isOpen() {
        return phase == Phase.OPEN;
    }

    boolean isBroken() {
        return phase == Phase.BROKEN;
    }

    /** The rings have been released. */
    void onDetached(Refusal why) {
        if (isOpen()) {
            requireNonNull(observer).onDetached(why);
        }
    }

    /** Resets the connection. The application reads what has arrived in a ring, and then gets {@code cause}. */
    public void fail(IOException cause) {
        if (errors.failure() == null) {
            reset(cause);
            wake();
        }
    }

    /** Resets the connection after a fault. Every later read and write fails. */
    public void abort(Throwable fault) {
        IOException earlier = errors.failure();
        IOException cause = earlier != null ? earlier : Refusal.fault(fault);
        if (phase != Phase.CLOSED) {
            phase = Phase.BROKEN;
        }
        reset(cause);
    }

    private void reset(IOException cause) {
        errors.setFailure(cause);
        output.fail();
        input.abort(cause);
    }

    IOException abortInCall(Throwable fault) {
        context().loop.report(fault);
        abort(fault);
        wake();
        return requireNonNull(failure());
    }

    public @Nullable IOException failure() {
        return errors.failure();
    }

    /** What the application has read and written. */
    public Traffic traffic() {
        return new Traffic(receiver.offset(), sender.offset(), receiver.tcpBytes(), sender.tcpBytes(), numTransfers);
    }
}
