package io.nettysmc.engine.connection;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.channel.DefaultFileRegion;
import io.nettysmc.engine.loop.Job;
import io.nettysmc.engine.loop.Selector;
import io.nettysmc.engine.ring.Conduit;
import io.nettysmc.engine.ring.Rings;
import io.nettysmc.engine.ring.Snapshot;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.NotYetConnectedException;
import org.jspecify.annotations.Nullable;

/**
 * A non-blocking byte stream that behaves as a TCP socket does, whichever way its bytes travel. It belongs to the loop
 * that it has {@linkplain #enter entered}.
 */
public final class Connection {
    private static final int EVENTS =
            Selector.READABLE | Selector.URGENT | Selector.WRITABLE | Selector.PEER_SHUT_DOWN | Selector.EDGE_TRIGGERED;

    /** Whoever finds rings for the connection. It is called in the middle of operations, and runs no handlers. */
    public interface Observer {
        void onTcpTraffic(long bytes);

        void onClc(ByteBuffer message);

        /** The peer has said that it has lost its link, whether or not rings are still attached here. */
        default void onLinkLost() {}

        /** Something may have changed. */
        void onWoken();

        /** The rings have been released, and the stream goes on without them. */
        void onDetached(Refusal why);
    }

    private final TcpSocket socket;
    private final SocketSettings settings;
    private final Runnable onReady;
    private final Job job = new Job(this::run);
    private final TcpInput input;
    private final TcpOutput output;
    private final Receiver receiver;
    private final Sender sender;
    private final OutputEnd outputEnd;
    private final ReportedErrors reported = new ReportedErrors();

    private @Nullable Workspace workspace;
    /** Null while the connection is on no loop. */
    private Selector.@Nullable Watch watch;
    /** Null until the socket has connected, and again once it is closing. */
    private @Nullable Observer observer;

    private @Nullable Rings rings;
    private Refusal leaveReason = Detachments.PEER_LEFT;
    private @Nullable Closer closer;
    private @Nullable Refusal failure;

    private boolean expectsControl;

    /** Creates a connection that calls {@code onReady}, outside any call to it, when there may be something to do. */
    public Connection(TcpSocket socket, SocketSettings settings, Runnable onReady) {
        this.socket = socket;
        this.settings = settings;
        this.onReady = onReady;
        this.input = new TcpInput(socket, new ControlRecords());
        this.output = new TcpOutput(socket, input);
        this.receiver = new Receiver(input);
        this.sender = new Sender(output, input, settings, this::wake);
        this.outputEnd = new OutputEnd(sender, output);
    }

    /** Starts waiting for the socket, which is connected or connecting, on the loop of {@code target}. */
    public void enter(Workspace target) throws IOException {
        workspace = target;
        watch = target.loop.selector().watch(socket.fd(), EVENTS, this::onEvents);
    }

    /** Leaves the loop. There must be no rings. */
    public void exit() {
        if (watch != null) {
            watch.cancel();
            watch = null;
            workspace().loop.withdraw(job);
        }
    }

    /** Has {@code onReady} called on the loop's next turn. */
    public void wake() {
        if (watch != null) {
            workspace().loop.submit(job);
        }
    }

    private Workspace workspace() {
        return requireNonNull(workspace);
    }

    private void onEvents(int events) {
        input.onEvents(events);
        output.onEvents(events);
        run();
    }

    private void run() {
        if (closer != null) {
            advance();
            closer.step();
            return;
        }
        if (observer != null) {
            advance();
        }
        if (observer != null) {
            observer.onWoken();
        }
        onReady.run();
    }

    /** Does all that the application is not needed for. */
    private void advance() {
        Workspace current = workspace();
        input.pump(current.scratch);
        if (input.mayHaveControl()) {
            wake(); // It stopped to let the loop's other work run.
        }
        if (rings != null) {
            rings.respond();
            if (rings.isOver()) {
                detach(rings);
            }
        }
        try {
            if (!output.isFinished()) {
                sender.flushBacklog(current);
                output.flushControl(current);
                outputEnd.step(workspace(), observer == null);
            }
        } catch (IOException e) {
            onOwnWriteFailed(e);
        } catch (NotYetConnectedException ignored) {
            // The FIN found the connection reset, which the next read reports.
        }
    }

    /** The socket reports an error once, and the application has not seen this one. */
    private void onOwnWriteFailed(IOException cause) {
        output.fail(cause);
        input.onErrorTaken(cause);
    }

    /** Whether {@link #read} may return something other than 0. */
    public boolean isReadable() {
        return receiver.isReadable();
    }

    /** Whether the peer has stopped writing, although its last bytes may still be unread. */
    public boolean isInputEnding() {
        return input.isEnding() || input.isEnded();
    }

    /** Appends to a direct buffer. Returns the number of bytes: 0 if there are none yet, and -1 at the end. */
    public int read(ByteBuf target) throws IOException {
        int count;
        try {
            count = receiver.read(target, workspace());
        } catch (IOException e) {
            wake(); // A write may be waiting for a window that will never open.
            reported.onReadFailed(e);
            return -1;
        }
        if (rings == null) {
            onTcpTraffic(count);
        }
        if (input.mayHaveControl()) {
            wake(); // A control record may be next, and the application need not read again.
        }
        return count;
    }

    /**
     * How many bytes {@link #write} could take, given that {@code pending} are waiting. Call it before each write.
     * After 0, {@code onReady} is called when that may have changed.
     */
    public long writeCapacity(long pending) throws IOException {
        try {
            IOException error = failure != null ? failure : output.takeError();
            if (error != null) {
                throw error;
            }
            reported.checkWritable();
            return sender.capacity(pending, workspace());
        } catch (IOException e) {
            throw reported.onWriteFailed(e);
        }
    }

    /** Returns how many of the bytes it took. Those will arrive without another turn of the loop. */
    public long write(Gather data) throws IOException {
        try {
            return afterWrite(sender.write(data, workspace()));
        } catch (IOException e) {
            throw reported.onWriteFailed(e);
        }
    }

    /** As {@link #write(Gather)}, for one direct buffer, whose indices stay as they are. */
    public long write(ByteBuf data) throws IOException {
        try {
            return afterWrite(sender.write(data, workspace()));
        } catch (IOException e) {
            throw reported.onWriteFailed(e);
        }
    }

    /** Whether the next bytes go to the socket as they are, which {@link #sendFile} requires. */
    public boolean isPlain() {
        return sender.isPlain();
    }

    /** Sends the rest of {@code region}, or a part, without copying. Returns the number of bytes. */
    public long sendFile(DefaultFileRegion region, FileChannel file) throws IOException {
        try {
            return afterWrite(sender.sendFile(region, file, workspace()));
        } catch (IOException e) {
            throw reported.onWriteFailed(e);
        }
    }

    private long afterWrite(long count) {
        if (rings == null) {
            onTcpTraffic(count);
        }
        if (output.hasControl() && output.isWritable()) {
            wake();
        }
        return count;
    }

    private void onTcpTraffic(long count) {
        if (count > 0 && observer != null) {
            observer.onTcpTraffic(count);
        }
    }

    /** Says that the output is about to close: from now on writes are not corked, and do not wait for the ring. */
    public void hurry() {
        sender.hurry();
    }

    /** Ends the output after all that was accepted. A second call does nothing. */
    public void shutdownOutput() throws IOException {
        if (outputEnd.hasBegun()) {
            return;
        }
        if (rings != null) {
            rings.raise(Snapshot.DONE_WRITING);
        }
        outputEnd.begin();
        if (output.isFinished()) {
            throw new NotYetConnectedException(); // It was reset, which TCP's shutdown reports in this way.
        }
        try {
            outputEnd.step(workspace(), observer == null);
        } catch (IOException e) {
            onOwnWriteFailed(e);
            // The END record found it reset.
            NotYetConnectedException reset = new NotYetConnectedException();
            reset.initCause(e);
            throw reset;
        }
    }

    /**
     * Closes as TCP does: with a reset if SO_LINGER is 0 or input is unread, and otherwise after all that was accepted.
     * The descriptor may stay open for a while; {@code onClosed} runs, perhaps at once, when it no longer is.
     */
    public void close(Runnable onClosed) throws IOException {
        boolean kernelDoesItAll = rings == null && output.isPlain() && input.isPlain() && settings.linger <= 0;
        if (observer == null || kernelDoesItAll) {
            dispose();
            onClosed.run();
            return;
        }
        observer = null;
        if (watch == null) {
            enter(workspace());
        }
        input.reconsider(); // Bytes may have arrived whose event the loop has not seen.
        boolean abort = settings.linger == 0 || failure != null || receiver.hasUnread(workspace());
        if (rings != null) {
            rings.raise(abort ? Snapshot.ABORTED : Snapshot.CLOSED);
        }
        if (!abort) {
            outputEnd.begin();
        }
        closer = new Closer(this, workspace(), socket, abort, settings.linger, expectsControl, onClosed);
        run();
    }

    /** Closes a connection that is on no loop, from any thread. Unless the stream is plain, the peer sees a reset. */
    public void closeNow() throws IOException {
        if (!output.isPlain() || !input.isPlain()) {
            socket.reset();
        }
        dispose();
    }

    /** Whether the FIN has gone, or never will. */
    boolean isOutputFinished() {
        return output.isFinished();
    }

    boolean hasUnread() {
        return receiver.hasUnread(workspace());
    }

    /** Whether accepted bytes wait for new rings, which a closed connection does not get. */
    boolean isStranded() {
        return sender.isStranded();
    }

    /** Whether the last CDC has arrived. */
    boolean areRingsSettled() {
        return rings == null || rings.isSettled();
    }

    void dispose() throws IOException {
        observer = null;
        exit();
        sender.discard();
        receiver.discard();
        if (rings != null) {
            rings.conduit().release();
            rings = null;
        }
        socket.close();
    }

    /** Declares the socket connected. */
    public void open(Observer newObserver) {
        observer = newObserver;
    }

    public SocketSettings settings() {
        return settings;
    }

    public TcpInput tcpInput() {
        return input;
    }

    public TcpOutput tcpOutput() {
        return output;
    }

    /** Notes that the peer may write to the socket of its own accord, which a close must allow for. */
    public void expectControl() throws IOException {
        expectsControl = true;
        socket.enableKeepAlive(); // The socket is about to fall silent, and firewalls forget silent connections.
    }

    /** Bars application bytes from TCP. */
    public void useRingsOnly() {
        sender.useRingsOnly();
        input.expectLateFin();
    }

    /** Whether application bytes wait in the TCP socket. */
    public boolean hasTcpPayload() {
        return input.hasPayload(workspace().scratch);
    }

    public boolean hasRings() {
        return rings != null;
    }

    public boolean canAttach() {
        return rings == null && receiver.canAttach();
    }

    /** Starts to receive through {@code conduit}. Sending waits for {@link #startSending}. */
    public void attach(Conduit conduit) {
        Rings attached = new Rings(conduit, workspace().counters, this::wake);
        rings = attached;
        leaveReason = Detachments.PEER_LEFT;
        receiver.attach(attached);
        conduit.open(attached);
    }

    /** Moves the output to the rings, and sends a first CDC. The TCP output must have turned to records. */
    public void startSending() {
        Rings attached = requireNonNull(rings);
        sender.start(attached);
        if (outputEnd.hasBegun()) {
            attached.raise(Snapshot.DONE_WRITING);
        } else {
            attached.send();
        }
        wake();
    }

    /** Starts to give up the rings, if there are any. {@link Observer#onDetached} follows, with {@code why}. */
    public void leaveRings(Refusal why) {
        if (rings != null) {
            leaveReason = why;
            expectsControl = true; // A peer that writes just now may repeat by TCP what we have read from the ring.
            rings.leave();
            wake();
        }
    }

    /** Gives up the rings, and the link beneath them, without waiting for the peer. */
    public void abandonRings(Refusal why) {
        if (rings != null) {
            rings.conduit().abandon(why);
        }
    }

    private void detach(Rings leaving) {
        Refusal cause = leaving.failure();
        sender.detach(workspace());
        receiver.detach();
        leaving.conduit().release();
        rings = null;
        if (cause != null && cause.reason() == Reason.PROTOCOL_ERROR) {
            fail(cause);
        } else if (cause != null && output.isTokenSent()) {
            output.sendControl(Records.LINK_LOST, sender.offset());
            try {
                output.flushControl(workspace()); // If a reset follows, the peer must know the reason first.
            } catch (IOException e) {
                onOwnWriteFailed(e);
            }
        }
        if (observer != null) {
            observer.onDetached(cause != null ? cause : leaveReason);
        }
    }

    /** Resets the connection. The application reads what has arrived in a ring, and then gets {@code cause}. */
    public void fail(Refusal cause) {
        if (failure == null) {
            failure = cause;
            output.fail(cause);
            input.end(cause);
            wake();
        }
    }

    public @Nullable Refusal failure() {
        return failure;
    }

    /** What the application has read and written. */
    public Traffic traffic() {
        return new Traffic(receiver.offset(), sender.offset(), receiver.tcpBytes(), sender.tcpBytes());
    }

    private final class ControlRecords implements TcpInput.Control {
        @Override
        public void onClc(ByteBuffer message) {
            if (rings != null && rings.isOver()) {
                detach(rings); // The message may bring new rings.
            }
            if (observer != null) {
                observer.onClc(message);
            }
            wake();
        }

        @Override
        public void onLinkLost() {
            abandonRings(Detachments.PEER_LOST_LINK);
            if (observer != null) {
                observer.onLinkLost();
            }
        }
    }
}
