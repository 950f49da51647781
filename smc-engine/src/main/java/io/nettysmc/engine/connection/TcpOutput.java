package io.nettysmc.engine.connection;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.DefaultFileRegion;
import io.nettysmc.engine.loop.Selector;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The outgoing TCP stream: plain bytes, then records. Control messages queue until no record is half written. */
public final class TcpOutput {
    private static final long NOWHERE = Long.MAX_VALUE;
    /** The ends take turns, so only a peer that keeps asking and never reads gets this many. It goes unanswered. */
    private static final int MAX_CONTROL = 64;

    private final TcpSocket socket;
    private final TcpInput input;
    private final ArrayDeque<byte[]> control = new ArrayDeque<>(0);
    /** Bytes of the first control message that the kernel has taken. */
    private int controlSent;
    /** Bytes of control messages written since the application's last write. */
    private long trailingControl;

    private boolean writable = true;
    private boolean framed;
    /** Whether the boundary was a token, after which both ends send control records. */
    private boolean tokenSent;

    private boolean finished;
    /** An error that a write of our own took from the socket, kept for the application. */
    private @Nullable IOException error;

    private long plainOffset;
    private long tokenOffset = NOWHERE;
    private byte[] token = {};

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

    /** Whether the stream has ended or failed, so that it can carry no more messages. */
    public boolean isFinished() {
        return finished;
    }

    /** Turns to records here. The peer must be able to learn {@link #plainOffset} before it reads beyond. */
    public void beginRecords() {
        framed = true;
    }

    /** Sends {@code bytes}, and turns to records, once exactly {@code offset} plain bytes have been written. */
    public void placeToken(byte[] bytes, long offset) {
        token = bytes;
        tokenOffset = offset;
        advancePlain(0);
    }

    /** Takes back a token whose place has not been reached. */
    public void withdrawToken() {
        tokenOffset = NOWHERE;
    }

    public boolean isTokenSent() {
        return tokenSent;
    }

    /** Queues a CLC message. The stream must have turned to records. */
    public void sendClc(byte[] message) {
        if (!finished && control.size() < MAX_CONTROL) {
            control.add(message);
        }
    }

    void sendControl(byte type, long offset) {
        byte[] header = new byte[Records.HEADER_SIZE];
        Records.writeHeader(Unpooled.wrappedBuffer(header).clear(), type, 0, offset);
        sendClc(header);
    }

    void onEvents(int events) {
        writable |= (events & (Selector.WRITABLE | Selector.ERROR | Selector.HANG_UP)) != 0;
    }

    boolean isWritable() {
        return writable;
    }

    boolean isPlain() {
        return !framed;
    }

    boolean isInRecord() {
        return recordSent > 0;
    }

    boolean hasControl() {
        return !control.isEmpty();
    }

    @Nullable
    IOException takeError() {
        IOException taken = error;
        error = null;
        return taken;
    }

    /** Writes bytes that begin at {@code offset}, and returns how many of them the kernel took. */
    long write(Gather data, long offset, byte type, Workspace workspace) throws IOException {
        if (!framed) {
            return advancePlain(send(null, data, tokenOffset - plainOffset));
        }
        if (!isInRecord()) {
            if (!flushControl(workspace)) {
                return 0;
            }
            recordType = type;
            recordOffset = offset;
            recordLength = (int) Math.min(data.bytes(), Records.MAX_PAYLOAD);
        }
        int payloadBefore = Math.max(0, recordSent - Records.HEADER_SIZE);
        ByteBuf header = recordSent >= Records.HEADER_SIZE
                ? null
                : Records.writeHeader(workspace.scratch.clear(), recordType, recordLength, recordOffset)
                        .skipBytes(recordSent);
        recordSent += (int) sendForApplication(header, data, recordLength - payloadBefore);
        int payload = Math.max(0, recordSent - Records.HEADER_SIZE);
        if (payload == recordLength) {
            recordSent = 0;
        }
        return (long) payload - payloadBefore;
    }

    /** Sends part of a file while the stream is plain. */
    long sendFile(DefaultFileRegion region, FileChannel file) throws IOException {
        long left = region.count() - region.transferred();
        long count = socket.sendFile(region, file, Math.min(left, tokenOffset - plainOffset));
        writable = count > 0;
        return advancePlain(count);
    }

    private long advancePlain(long count) {
        plainOffset += count;
        if (plainOffset == tokenOffset && !finished) {
            tokenOffset = NOWHERE;
            tokenSent = true;
            framed = true;
            control.add(token);
        }
        return count;
    }

    private long send(@Nullable ByteBuf prefix, Gather data, long limit) throws IOException {
        long count = socket.write(prefix, data, limit);
        writable = count > 0;
        return count;
    }

    /** On TCP the first write to a closed peer succeeds, so it does here if a control message has drawn its reset. */
    private long sendForApplication(@Nullable ByteBuf header, Gather data, long limit) throws IOException {
        long count;
        try {
            count = send(header, data, limit);
        } catch (IOException e) {
            throwUnlessDrawnByControl(e);
            count = (header == null ? 0 : header.readableBytes()) + Math.min(limit, data.bytes());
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
    boolean flushControl(Workspace workspace) throws IOException {
        try {
            writeControl(workspace);
        } catch (IOException e) {
            throwUnlessDrawnByControl(e);
            control.clear(); // The peer has closed, which the application learns by its own calls.
            controlSent = 0;
        }
        return control.isEmpty();
    }

    private void writeControl(Workspace workspace) throws IOException {
        byte[] message;
        while ((message = control.peek()) != null && writable && !isInRecord()) {
            ByteBuf rest = workspace.scratch.clear().writeBytes(message, controlSent, message.length - controlSent);
            int count = (int) send(rest, workspace.nothing, 0);
            trailingControl += count;
            controlSent += count;
            if (controlSent == message.length) {
                control.remove();
                controlSent = 0;
            }
        }
    }

    /** Writes a header with no payload to a peer that has closed, whatever state the stream is in. */
    void provokeReset(long offset, Workspace workspace) throws IOException {
        sendForApplication(
                Records.writeHeader(workspace.scratch.clear(), Records.DATA, 1, offset), workspace.nothing, 0);
    }

    /** Sends the FIN. */
    void finish() throws IOException {
        finished = true;
        control.clear();
        socket.shutdownOutput();
    }

    /** Gives up after a write that the application did not ask for has failed. */
    void fail(IOException cause) {
        finished = true;
        control.clear();
        error = cause;
    }
}
