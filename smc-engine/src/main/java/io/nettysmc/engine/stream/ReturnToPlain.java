package io.nettysmc.engine.stream;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.ring.CloseState;
import io.nettysmc.engine.ring.ReaderReports;
import io.nettysmc.engine.ring.Rings;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Turns both directions of the TCP stream back to plain bytes for good, so that a <b>leaver</b> can give its descriptor
 * to a process that knows nothing of records. Either end may be a leaver, or both.
 *
 * <p>Each end gives up the rings and sends STOP. Once it has the other's, a leaver returns what its application has not
 * read, in UNREAD records, and each end sends PLAIN. An end that has sent and received PLAIN writes the returned bytes
 * again, ahead of its application's. A direction that never turned to records carries none of these.
 *
 * <pre>
 *  NONE --&gt; SETTLING --&gt; STOPPED --the peer's STOP--&gt; RETURNING --&gt; WAITING --the peer's PLAIN--&gt; PLAIN
 *              +--the application of an end that stays has ended its output--&gt; ENDING
 * </pre>
 *
 * Whatever goes wrong once it has begun resets the connection, and so does the death of an end that holds bytes.
 */
public final class ReturnToPlain {
    private static final Refusal PASSED = new Refusal(
            Reason.DISABLED, "One end has passed its descriptor to another process, so the connection stays on TCP.");
    private static final Refusal REQUIRED = new Refusal(
            Reason.DISABLED, "One end requires a fabric. Set the upgrade to AUTO on both, so that TCP is allowed.");
    private static final Refusal PEER_ENDED = new Refusal(
            Reason.PEER_CLOSED,
            "The peer has ended its output, and cannot send the unread bytes again. Read them first.");
    private static final Refusal LATE = new Refusal(
            Reason.HANDSHAKE_TIMEOUT,
            "The peer did not return to plain TCP within handshakeTimeout. Is it stalled, or not reading?");

    /** Whoever finds rings for the connection. It runs no handlers. */
    public interface Listener {
        /** The connection takes no rings ever again. */
        void onPlainForGood(Refusal why);

        /** Counts bytes against the peer's share of memory, or refuses. Returns the action that refunds them. */
        Runnable takeMemory(int bytes) throws Refusal;
    }

    private enum Stage {
        NONE,
        /** Until the rings are gone, and the kernel has all that was accepted. */
        SETTLING,
        STOPPED,
        RETURNING,
        WAITING,
        PLAIN,
        /** The FIN stands for this end's STOP and PLAIN. */
        ENDING
    }

    /** The last of the two records that has come. */
    private enum Heard {
        NOTHING,
        STOP,
        PLAIN
    }

    private final Connection connection;
    private final TcpInput input;
    private final TcpOutput output;
    private final Receiver receiver;
    private final Sender sender;
    private final OutputEnd outputEnd;

    private @Nullable Listener listener;
    private Stage stage = Stage.NONE;
    private Heard heard = Heard.NOTHING;
    private long peerOffset;

    /** Null until somebody waits here for the stream to be plain. */
    private @Nullable Long deadline;

    /** Only a leaver has it, until the stream is plain. */
    private @Nullable UnreadBytes unread;

    private @Nullable ReturnedBytes returned;

    ReturnToPlain(
            Connection connection,
            TcpInput input,
            TcpOutput output,
            Receiver receiver,
            Sender sender,
            OutputEnd outputEnd) {
        this.connection = connection;
        this.input = input;
        this.output = output;
        this.receiver = receiver;
        this.sender = sender;
        this.outputEnd = outputEnd;
    }

    public void setListener(Listener newListener) {
        listener = newListener;
    }

    /**
     * Works toward {@link TcpPath#isAllPlain}, as a leaver, and returns whether that is reached. Until then the
     * caller turns the loop and calls again, and neither reads nor writes. If it throws, the connection has either
     * failed or is as it was.
     */
    public boolean tryLeave(long timeoutNanos) throws IOException {
        try {
            if (isWorkLeft()) {
                input.reconsider(); // Bytes may have arrived whose event the loop has not seen.
                connection.reader().catchUp();
                connection.advance();
            }
            if (isWorkLeft() && (stage != Stage.NONE || tryBegin(timeoutNanos))) {
                checkWorthWaiting(timeoutNanos);
            }
        } catch (RuntimeException | Error e) {
            throw connection.abortInCall(e);
        }
        IOException failure = connection.failure();
        if (failure == null) {
            return connection.tcpPath().isAllPlain();
        }
        if (unread != null) {
            receiver.rewind(unread.start); // The next read must not pass over the gathered bytes, or the error.
        }
        discard();
        throw failure;
    }

    private boolean isWorkLeft() {
        return connection.failure() == null && !connection.tcpPath().isAllPlain();
    }

    /** Begins as a leaver once the peer can hear of that. If it throws, nothing has changed. */
    private boolean tryBegin(long timeoutNanos) throws IOException {
        Long limit = deadline;
        deadline = null;
        checkPossible();
        if (isPeerBehindOnTcp()) {
            long now = connection.context().loop.nanoTime();
            if (limit != null && now - limit >= 0) {
                throw impossible("The peer has not read within handshakeTimeout what was written. Wait until it has.");
            }
            deadline = limit != null ? limit : now + timeoutNanos;
            return false;
        }
        unread = new UnreadBytes(receiver);
        begin();
        holdEnd();
        return true;
    }

    /** Whether a STOP is known to have to wait behind bytes that the peer's application has not read. */
    private boolean isPeerBehindOnTcp() {
        Rings rings = connection.ringPath().rings();
        long read = rings == null ? ReaderReports.UNKNOWN : rings.readers.peerReadOffset();
        return read != ReaderReports.UNKNOWN && read < output.payloadEnd();
    }

    private void checkPossible() throws IOException {
        Rings rings = connection.ringPath().rings();
        boolean peerEnded =
                connection.reader().isEnding() || (rings != null && rings.state.peer() != CloseState.Stage.OPEN);
        boolean awaitsBoundary = rings == null
                && !input.isPlain()
                && !input.isFramed()
                && input.boundaryOffset() == InputBoundary.UNKNOWN;
        if (sender.isRingsOnly()) {
            throw REQUIRED;
        } else if (input.isReset()) {
            throw new ErrnoException("recv", ErrnoException.ECONNRESET);
        } else if (peerEnded && receiver.hasUnread()) {
            throw PEER_ENDED;
        } else if (outputEnd.hasBegun() || output.isFinished()) {
            throw impossible("Its output is shut down, so the peer cannot be asked. Pass the descriptor before that.");
        } else if (output.isPlain() || awaitsBoundary) {
            throw impossible("A move was left half done. Read what is unread, or set upgrade=off in this process.");
        }
        checkNoWriteIsHalfDone();
    }

    /** Only the application has the rest of its record. */
    private void checkNoWriteIsHalfDone() throws Refusal {
        if (output.isInRecord() && !sender.hasBacklog()) {
            throw impossible("A write is half done. Wait for it before the descriptor is passed.");
        }
    }

    private static Refusal impossible(String why) {
        return new Refusal(Reason.DISABLED, why);
    }

    private void begin() {
        stage = Stage.SETTLING;
        sender.setHeld(true);
        input.expectNoBoundary();
        output.expectNoBoundary();
        if (listener != null) {
            listener.onPlainForGood(PASSED);
        }
        connection.ringPath().leaveRings(PASSED);
        connection.wake();
    }

    /** From here on either end may hold bytes that the kernel does not know of, so no FIN may go. */
    private void holdEnd() {
        outputEnd.setHeld(true);
        receiver.setResetOnClose(true);
    }

    /** Whether this end is a leaver, and the stream is not plain yet. */
    boolean isLeaving() {
        return unread != null;
    }

    boolean hasBegun() {
        return stage != Stage.NONE;
    }

    boolean isUnderWay() {
        return stage != Stage.NONE && stage != Stage.PLAIN;
    }

    /** Whether it is under way, or has left bytes of a plain stream outside the kernel. */
    boolean holdsStream() {
        return stage != Stage.NONE && (stage != Stage.PLAIN || sender.hasBacklog() || receiver.hasSaved());
    }

    /** The application has shut its output down, and will not complete a half-written record. */
    void onOutputEnding() {
        if (stage == Stage.SETTLING) {
            connection.wake();
        }
    }

    /** Throws if waiting cannot bring a plain stream with nothing held, and fails the connection if the time is up. */
    private void checkWorthWaiting(long timeoutNanos) throws IOException {
        if (!isLeaving() && (stage == Stage.ENDING || receiver.hasSaved())) {
            throw impossible("The peer has passed its descriptor too, and this end has shut its output or has"
                    + " bytes unread. Read them first.");
        }
        checkNoWriteIsHalfDone();
        long now = connection.context().loop.nanoTime();
        if (deadline == null) {
            deadline = now + timeoutNanos;
        } else if (now - deadline >= 0) {
            connection.fail(LATE);
        }
    }

    /** A record of one of the three types. */
    void onRecord(ByteBuffer record) {
        try {
            byte type = Records.type(record);
            if (type == Records.STOP && heard == Heard.NOTHING) {
                onStop(Records.offset(record));
            } else if (type == Records.UNREAD && heard == Heard.STOP && hasStopped() && !output.isPlain()) {
                if (returned == null) {
                    returned = new ReturnedBytes(Records.offset(record), sender.offset(), requireNonNull(listener));
                }
                returned.add(record);
            } else if (type == Records.PLAIN && heard == Heard.STOP && (returned == null || returned.isComplete())) {
                onPlain();
            } else {
                throw Refusal.violation("a record of the return to plain TCP came out of turn");
            }
        } catch (IOException e) {
            connection.fail(e);
        }
    }

    private boolean hasStopped() {
        return stage != Stage.SETTLING && stage != Stage.ENDING;
    }

    private void onStop(long offset) throws Refusal {
        if (sender.isRingsOnly()) {
            throw REQUIRED;
        }
        if (!Records.isOffset(offset)) {
            throw Refusal.violation("a record has an impossible length or offset");
        }
        heard = Heard.STOP;
        peerOffset = offset;
        if (stage == Stage.NONE) {
            begin();
        }
    }

    /** The peer's plain bytes begin with any that this end returns. */
    private void onPlain() {
        heard = Heard.PLAIN;
        input.endRecords(unread != null ? unread.start : peerOffset);
    }

    /** Goes as far as it can. */
    void step(StreamContext context) {
        if (stage == Stage.SETTLING && !isLeaving() && (!connection.isOpen() || outputEnd.hasBegun())) {
            stage = Stage.ENDING;
            sender.setHeld(false);
        }
        // While there are rings and no records yet, it is open whether the input will ever have any.
        if (!isUnderWay()
                || stage == Stage.ENDING
                || (connection.ringPath().hasRings() && !input.isFramed() && heard == Heard.NOTHING)
                || connection.failure() != null) {
            return;
        }
        try {
            if (unread != null && (stage == Stage.SETTLING || stage == Stage.STOPPED)) {
                gather(unread, context);
            }
            if (output.isFinished() || (heard != Heard.PLAIN && input.isEnded())) {
                throw new ErrnoException("recv", ErrnoException.ECONNRESET);
            }
            boolean moved = !connection.ringPath().hasRings();
            while (moved && sender.flushBacklog(context) && output.flushControl(context) && !output.isInRecord()) {
                moved = tryNextStage();
            }
        } catch (IOException e) {
            connection.fail(e);
        }
    }

    private void gather(UnreadBytes bytes, StreamContext context) throws IOException {
        boolean neverFramed = heard == Heard.NOTHING && input.isPlain();
        if (neverFramed || bytes.gather(context)) {
            if (!bytes.isEmpty() || heard == Heard.STOP) {
                throw PEER_ENDED;
            }
            peerOffset = bytes.start;
            onPlain();
        }
    }

    /** The kernel has all that was queued. Returns whether there is more to send, or to try. */
    private boolean tryNextStage() throws Refusal {
        switch (stage) {
            case SETTLING -> {
                holdEnd();
                send(Records.bare(Records.STOP, sender.offset()));
                stage = Stage.STOPPED;
            }
            case STOPPED -> {
                if (heard == Heard.NOTHING) {
                    return false;
                }
                if (unread != null) {
                    unread.endAt(peerOffset);
                }
                stage = Stage.RETURNING;
            }
            case RETURNING -> {
                byte[] record = unread == null ? null : unread.takeRecord();
                send(record != null ? record : Records.bare(Records.PLAIN, sender.offset()));
                if (record == null) {
                    output.refuseControl();
                    stage = Stage.WAITING;
                }
            }
            case WAITING -> {
                if (heard == Heard.PLAIN) {
                    finish();
                }
                return false;
            }
            case NONE, PLAIN, ENDING -> throw new IllegalStateException("No stage follows " + stage);
        }
        return true;
    }

    private void send(byte[] record) {
        if (!output.isPlain()) {
            output.sendControl(record);
        }
    }

    private void finish() {
        stage = Stage.PLAIN;
        output.endRecords();
        sender.setHeld(false);
        outputEnd.setHeld(false);
        ReturnedBytes again = returned;
        returned = null;
        discard();
        if (again == null) {
            receiver.setResetOnClose(false);
        } else {
            sender.sendAgain(again.memory, () -> {
                again.release();
                receiver.setResetOnClose(false);
            });
        }
    }

    /** Frees the bytes that it holds. */
    void discard() {
        if (unread != null) {
            unread.release();
            unread = null;
        }
        if (returned != null) {
            returned.release();
            returned = null;
        }
    }
}
