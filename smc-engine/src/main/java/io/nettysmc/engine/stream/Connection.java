package io.nettysmc.engine.stream;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.Gather;
import io.nettysmc.engine.loop.FdSelector;
import io.nettysmc.engine.loop.Job;
import io.nettysmc.engine.loop.Owner;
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
 * <p>Reads and writes move bytes, and wake the connection if they come upon other work. That work is done by
 * {@link #step}: it handles control messages, releases rings, lets the handshakes go on, and closes.
 */
public final class Connection {
    /** See {@link #tryWrite}. */
    public static final int NOT_TRIED = -1;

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
    private final Owner owner;
    private final Job job;
    private final TcpInput input;
    private final TcpOutput output;
    private final Receiver receiver;
    private final Sender sender;
    private final OutputEnd outputEnd;
    private final RingPath ringPath;
    private final UserTimeout userTimeout;
    private final ReturnToPlain returnToPlain;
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
     * a fault, {@code owner} calls {@link #abort} and has it closed.
     */
    public Connection(TcpSocket socket, SocketSettings settings, Owner owner, Runnable onReady) {
        this.owner = owner;
        this.job = new Job(owner, this::onWoken);
        this.socket = socket;
        this.settings = settings;
        this.onReady = onReady;
        this.input = new TcpInput(socket, errors, this::onControl, this::onInputEnd);
        this.output = new TcpOutput(socket, input);
        this.receiver = new Receiver(input, socket, settings);
        this.sender = new Sender(socket, output, input, settings, owner, this::wake);
        this.userTimeout = new UserTimeout(socket, settings, sender, owner, this::fail);
        this.outputEnd = new OutputEnd(sender, output);
        this.ringPath = new RingPath(this, socket, receiver, sender, outputEnd, userTimeout);
        this.returnToPlain = new ReturnToPlain(this, receiver, sender, outputEnd);
    }

    /** Starts waiting for the socket, which is connected or connecting, on the loop of {@code target}. */
    public void enter(StreamContext target) throws IOException {
        context = target;
        watch = target.loop.watch(socket.fd(), EVENTS, owner, this::onEvents);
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
        if (rings != null && rings.isUndisturbed() && hasNothingButRings()) {
            rings.respond();
            onReady.run();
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
        if (phase == Phase.OPEN && (!isAllPlain() || outputEnd.hasBegun())) {
            advance();
        }
        if (phase == Phase.OPEN) {
            requireNonNull(observer).onWoken();
        }
        onReady.run();
    }

    /** Takes the next step now if a read has stopped at a control record, and returns whether it did. */
    public boolean stepIfReadStopped() {
        boolean stopped = watch != null && input.isAtControl();
        if (stopped) {
            context().loop.run(owner, this::step);
        }
        return stopped;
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
    private void wakeIfInputWaits() {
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

    private void updateUserTimeout() {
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
        if (rings != null
                && !input.isEnded()
                && !rings.closeState().hasPeerAnnouncedAnEnd()
                && sender.isKnownUnread(rings)) {
            onUnseenError(new ErrnoException("recv", ErrnoException.ECONNRESET));
        }
    }

    /** Whether {@link #read} would return something other than 0. On TCP it may cost a system call. */
    public boolean isReadable() {
        return isBroken() || receiver.isReadable();
    }

    /** As {@link #isReadable}, but it makes no system call, and may wrongly say yes. */
    public boolean mayBeReadable() {
        return isBroken() || receiver.mayBeReadable();
    }

    /** Whether the peer has stopped writing, although its last bytes may still be unread. */
    public boolean isInputEnding() {
        return input.isEnding() || input.isEnded();
    }

    /** Whether TCP alone would have shown a FIN or a reset by now. A FIN waits behind bytes that find no room. */
    public boolean isHangUpVisible() {
        return isInputEnding() && (input.isReset() || receiver.fitsReceiveBuffer());
    }

    /** The usual read, in one step, if only the ring or only plain TCP has bytes. After 0, {@link #read} is next. */
    public int tryRead(long target, int length) throws IOException {
        try {
            int count = isBroken() ? 0 : receiver.tryRead(target, length, context());
            onTransfer(count);
            return count;
        } catch (RuntimeException | Error e) {
            throw abortInCall(e);
        }
    }

    /** Reads to an address. Returns the number of bytes: 0 if there are none yet, and -1 at the end. */
    public int read(long target, int length) throws IOException {
        int count;
        try {
            if (isBroken()) {
                throw requireNonNull(failure());
            }
            count = receiver.read(target, length, context());
        } catch (RuntimeException | Error e) {
            throw abortInCall(e);
        } catch (IOException e) {
            wake(); // A write may be waiting for a window that will never open.
            errors.onReadFailed(e);
            return -1;
        }
        onTransfer(count);
        wakeIfInputWaits();
        return count;
    }

    /**
     * The usual write, in one step: if the stream is plain, or all the bytes fit the ring and nothing is to be decided,
     * it returns how many it took. Otherwise it returns {@link #NOT_TRIED}, and {@link #prepareWrite} is next, which
     * reports any error.
     */
    public int tryWrite(long address, int length) {
        if (output.isFinished() || errors.stopsWrites()) {
            return NOT_TRIED;
        }
        try {
            return (int) afterWrite(sender.tryWrite(address, length, context()));
        } catch (RuntimeException | Error e) {
            abortInCall(e);
            return NOT_TRIED;
        } catch (IOException e) {
            errors.keepForWrite(errors.onWriteFailed(e));
            return NOT_TRIED;
        }
    }

    /**
     * Precedes each write: chooses its path, given that {@code pending} bytes are waiting, and returns how many it
     * could take. After 0, {@code onReady} is called when that may have changed.
     */
    public long prepareWrite(long pending) throws IOException {
        try {
            errors.checkWritable();
            long room = sender.prepare(pending, context());
            if (room == 0) {
                updateUserTimeout();
            }
            return room;
        } catch (RuntimeException | Error e) {
            throw abortInCall(e);
        } catch (IOException e) {
            throw errors.onWriteFailed(e);
        }
    }

    /** Returns how many of the bytes it took. Those will arrive without another turn of the loop. */
    public long write(Gather data) throws IOException {
        try {
            return afterWrite(sender.write(data, context()));
        } catch (RuntimeException | Error e) {
            throw abortInCall(e);
        } catch (IOException e) {
            throw errors.onWriteFailed(e);
        }
    }

    /** Whether the next bytes go to the socket as they are, which {@link #sendFile} requires. */
    public boolean isPlain() {
        return sender.isPlain();
    }

    /** Sends part of a file without copying. Returns the number of bytes. */
    public long sendFile(int file, long position, long length) throws IOException {
        try {
            return afterWrite(sender.sendFile(file, position, length, context()));
        } catch (RuntimeException | Error e) {
            throw abortInCall(e);
        } catch (IOException e) {
            throw errors.onWriteFailed(e);
        }
    }

    private long afterWrite(long count) {
        onTransfer(count);
        updateUserTimeout();
        if ((output.hasControl() && output.isWritable()) || (count > 0 && returnToPlain.isUnderWay())) {
            wake();
        }
        return count;
    }

    private void onTransfer(long count) {
        if (count > 0) {
            numTransfers++;
            if (!ringPath.hasRings() && isOpen()) {
                requireNonNull(observer).onTcpTraffic(count);
            }
        }
    }

    /** Says that the output is about to close: from now on writes are not corked, and do not wait for the ring. */
    public void beginClosing() {
        sender.beginClosing();
    }

    /**
     * Ends the output after all that was accepted. A second call does nothing. After a reset it fails with ENOTCONN.
     */
    public void shutdownOutput() throws IOException {
        if (outputEnd.hasBegun()) {
            return;
        }
        try {
            endOutput();
        } catch (RuntimeException | Error e) {
            throw abortInCall(e);
        }
    }

    private void endOutput() throws IOException {
        if (!isBroken()) {
            ringPath.raise(Snapshot.DONE_WRITING);
        }
        outputEnd.begin();
        returnToPlain.onOutputEnding();
        if (output.isFinished()) {
            throw new ErrnoException("shutdown", ErrnoException.ENOTCONN);
        }
        try {
            outputEnd.step(context(), !isOpen());
        } catch (IOException e) {
            if (ErrnoException.is(e, ErrnoException.ENOTCONN)) {
                throw e;
            }
            onUnseenError(e); // The END record found it reset.
            throw (IOException) new ErrnoException("shutdown", ErrnoException.ENOTCONN).initCause(e);
        }
    }

    /**
     * Closes as TCP does: with a reset if SO_LINGER is 0 or input is unread, and otherwise after all that was accepted.
     * The descriptor may stay open for a while; {@code onClosed} runs, perhaps at once, when it no longer is.
     */
    public void close(Runnable onClosed) throws IOException {
        boolean kernelDoesItAll = isAllPlain() && settings.linger <= 0;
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
        catchUp();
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
        if (!isAllPlain()) {
            socket.reset();
        }
        dispose();
    }

    /** Whether the FIN has gone, or never will. */
    boolean isOutputFinished() {
        return output.isFinished();
    }

    /** Whether the peer is known to have sent bytes that have not been read. */
    public boolean hasUnread() {
        return receiver.hasUnread();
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

    public Owner owner() {
        return owner;
    }

    /** For the proofs of a meeting, which neither read nor write it. */
    public TcpSocket tcpSocket() {
        return socket;
    }

    /** The kernel's SO_RCVBUF. */
    public int receiveBufferSize() throws IOException {
        return socket.get(TcpSocket.Option.RECEIVE_BUFFER);
    }

    public SocketSettings settings() {
        return settings;
    }

    public RingPath ringPath() {
        return ringPath;
    }

    public ReturnToPlain returnToPlain() {
        return returnToPlain;
    }

    public TcpInput tcpInput() {
        return input;
    }

    public TcpOutput tcpOutput() {
        return output;
    }

    /** Takes what has arrived, up to the next control record, so that the queries about unread bytes are up to date. */
    public void catchUp() {
        Rings rings = ringPath.rings();
        if (rings != null) {
            rings.poll();
        }
        receiver.seek(context());
        wakeIfInputWaits();
    }

    /** Whether application bytes wait in the TCP socket. */
    public boolean hasTcpPayload() {
        return receiver.hasTcpPayload();
    }

    /** Whether the kernel has the whole stream: there are no rings, and no direction has records or has agreed to. */
    public boolean isAllPlain() {
        return !ringPath.hasRings() && output.isPlain() && input.isPlain() && !returnToPlain.holdsStream();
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

    /** The application's reads and writes that moved bytes. */
    public long numTransfers() {
        return numTransfers;
    }

    /** What the application has read and written. */
    public Traffic traffic() {
        return new Traffic(receiver.offset(), sender.offset(), receiver.tcpBytes(), sender.tcpBytes());
    }
}
