package io.nettysmc.engine.stream;

import io.nettysmc.engine.linux.Gather;
import io.nettysmc.engine.loop.FdSelector;
import java.io.IOException;
import java.util.ArrayDeque;

/**
 * The outgoing TCP stream: plain bytes, then records, and after a {@link ReturnToPlain} plain bytes again. Control
 * messages queue until no record is half written.
 */
public final class TcpOutput {
    private static final long NOWHERE = Long.MAX_VALUE;
    /**
     * The most control messages that are queued; later ones are dropped. The ends take turns, so only a peer that keeps
     * asking and never reads reaches this.
     */
    private static final int MAX_CONTROL = 64;

    private enum Framing {
        PLAIN,
        RECORDS,
        /** The boundary was a marker in the stream, after which both ends send control messages too. */
        RECORDS_AND_CONTROL
    }

    private final TcpSocket socket;
    private final TcpInput input;
    private final ArrayDeque<byte[]> control = new ArrayDeque<>(0);
    /** Bytes of the first control message that the kernel has taken. */
    private int controlSent;
    /** Bytes of control messages written since the application's last write. */
    private long trailingControl;

    private boolean writable = true;

    private Framing framing = Framing.PLAIN;

    private boolean takesNewBoundary = true;
    private boolean takesControl = true;

    private boolean finished;

    private long plainOffset;
    private long markerOffset = NOWHERE;
    private byte[] marker = {};

    // The record being written: there is one while recordSent > 0.
    private byte recordType;
    private long recordOffset;
    private int recordLength;
    private int recordSent;

    TcpOutput(TcpSocket socket, TcpInput input) {
        this.socket = socket;
        this.input = input;
    }

    /** The number of plain bytes written. */
    public long plainOffset() {
        return plainOffset;
    }

    /** The stream offset that follows the last of the application's bytes that went this way. */
    long payloadEnd() {
        return Math.max(plainOffset, recordOffset + recordLength);
    }

    /** Whether the stream has ended or failed, so that it can carry no more messages. */
    public boolean isFinished() {
        return finished;
    }

    /** Turns to records, unless it has. The peer must be able to learn {@link #plainOffset} before it reads on. */
    public void beginRecords() {
        if (isPlain() && takesNewBoundary) {
            framing = Framing.RECORDS;
        }
    }

    /** Sends {@code bytes}, and turns to records, once exactly {@code offset} plain bytes have been written. */
    public void placeMarker(byte[] bytes, long offset) {
        if (takesNewBoundary) {
            marker = bytes;
            markerOffset = offset;
            advancePlain(0);
        }
    }

    /** If the stream is plain now, or once it is again, it stays so. */
    void expectNoBoundary() {
        takesNewBoundary = false;
        withdrawMarker();
    }

    /** The last record is queued, so later control messages are dropped. */
    void refuseControl() {
        takesControl = false;
    }

    /** The kernel has the last record, and plain bytes follow. */
    void endRecords() {
        framing = Framing.PLAIN;
    }

    /** Takes back a marker whose place has not been reached. */
    public void withdrawMarker() {
        markerOffset = NOWHERE;
    }

    /** Whether the marker's place has been reached, so that control messages can follow. */
    public boolean carriesControl() {
        return framing == Framing.RECORDS_AND_CONTROL;
    }

    /** Queues a control message. The stream must have turned to records. */
    public void sendControl(byte[] message) {
        if (!finished && takesControl && control.size() < MAX_CONTROL) {
            control.add(message);
        }
    }

    void onEvents(int events) {
        writable |= (events & (FdSelector.WRITABLE | FdSelector.ERROR | FdSelector.HANG_UP)) != 0;
    }

    boolean isWritable() {
        return writable;
    }

    boolean isPlain() {
        return framing == Framing.PLAIN;
    }

    boolean isInRecord() {
        return recordSent > 0;
    }

    boolean hasControl() {
        return !control.isEmpty();
    }

    /** Writes bytes that begin at {@code offset}, and returns how many of them the kernel took. */
    long write(Gather data, long offset, byte type, StreamContext context) throws IOException {
        if (isPlain()) {
            return writePlain(data);
        }
        if (!isInRecord()) {
            if (data.bytes() == 0 || !flushControl(context)) {
                return 0;
            }
            recordType = type;
            recordOffset = offset;
            recordLength = (int) Math.min(data.bytes(), context.maxPayload);
        }
        int payloadBefore = Math.max(0, recordSent - Records.HEADER_SIZE);
        Records.writeHeader(context.scratch, recordType, recordLength, recordOffset);
        int headerLeft = Math.max(0, Records.HEADER_SIZE - recordSent);
        recordSent += (int) sendForApplication(headerLeft, data, recordLength - payloadBefore, context);
        int payload = Math.max(0, recordSent - Records.HEADER_SIZE);
        if (payload == recordLength) {
            recordSent = 0;
        }
        return (long) payload - payloadBefore;
    }

    /** As {@link #write}, while the stream is plain. */
    long writePlain(Gather data) throws IOException {
        return advancePlain(send(0, 0, data, markerOffset - plainOffset));
    }

    /** Sends part of a file while the stream is plain. */
    long sendFile(int file, long position, long length) throws IOException {
        long count = socket.sendFile(file, position, Math.min(length, markerOffset - plainOffset));
        writable = count != 0;
        return advancePlain(Math.max(0, count));
    }

    long advancePlain(long count) {
        plainOffset += count;
        if (plainOffset == markerOffset && !finished) {
            markerOffset = NOWHERE;
            framing = Framing.RECORDS_AND_CONTROL;
            control.add(marker);
        }
        return count;
    }

    /** Only a write that had bytes to offer shows that the socket is full, and only then does an event follow. */
    private long send(long prefix, int prefixLength, Gather data, long limit) throws IOException {
        if (prefixLength == 0 && data.bytes() == 0) {
            return 0;
        }
        long count = socket.write(prefix, prefixLength, data, limit);
        writable = count > 0;
        return count;
    }

    /**
     * Sends the last {@code headerLeft} bytes of the header in the scratch buffer, and then data. On TCP the first
     * write to a closed peer succeeds, so it does here if a control message has drawn its reset.
     */
    private long sendForApplication(int headerLeft, Gather data, long limit, StreamContext context) throws IOException {
        long count;
        try {
            count = send(context.scratchAddress + Records.HEADER_SIZE - headerLeft, headerLeft, data, limit);
        } catch (IOException e) {
            throwUnlessDrawnByControl(e);
            count = headerLeft + Math.min(limit, data.bytes());
        }
        if (count > 0) {
            trailingControl = 0;
        }
        return count;
    }

    /**
     * A reset is our own doing if it came after the peer's FIN, and found only control messages on their way. A broken
     * pipe shows that there was a FIN, unless an earlier read or write has taken the socket's error.
     */
    private void throwUnlessDrawnByControl(IOException cause) throws IOException {
        boolean afterFin = TcpSocket.isBrokenPipe(cause) && !input.hasError();
        int lost = trailingControl > 0 && afterFin ? socket.lostToReset() : 0;
        if (lost == 0 || lost > trailingControl) {
            trailingControl = 0;
            throw cause;
        }
    }

    /** Writes the queued control messages, and returns whether none is left. */
    boolean flushControl(StreamContext context) throws IOException {
        try {
            writeControl(context);
        } catch (IOException e) {
            throwUnlessDrawnByControl(e);
            control.clear(); // The peer has closed, which the application learns by its own calls.
            controlSent = 0;
        }
        return control.isEmpty();
    }

    private void writeControl(StreamContext context) throws IOException {
        byte[] message;
        while ((message = control.peek()) != null && writable && !isInRecord()) {
            int length = message.length - controlSent;
            context.scratch.put(0, message, controlSent, length);
            int count = (int) send(context.scratchAddress, length, context.gather, 0);
            trailingControl += count;
            controlSent += count;
            if (controlSent == message.length) {
                control.remove();
                controlSent = 0;
            }
        }
    }

    /** Writes a header with no payload to a peer that has closed, whatever state the stream is in. */
    void provokeReset(long offset, StreamContext context) throws IOException {
        Records.writeHeader(context.scratch, Records.DATA, 1, offset);
        sendForApplication(Records.HEADER_SIZE, context.gather, 0, context);
    }

    /** Sends the FIN. */
    void finish() throws IOException {
        finished = true;
        control.clear();
        socket.shutdownOutput();
    }

    /** Gives up after a write that the application did not ask for has failed. */
    void fail() {
        finished = true;
        control.clear();
    }
}
