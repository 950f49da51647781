package io.nettysmc.engine.connection.simulation;

import static io.nettysmc.engine.connection.simulation.World.check;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.unix.Errors;
import io.nettysmc.engine.connection.Connection;
import io.nettysmc.engine.connection.Gather;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.NotYetConnectedException;
import java.util.Random;
import java.util.concurrent.TimeUnit;

/**
 * Uses a connection as a channel does, and checks every byte that it reads. It never tries again of its own accord, so
 * a lost wake-up leaves it stuck.
 */
final class Application {
    private static final int WRITE_ATTEMPTS = 16;
    private static final int READS_PER_TURN = 4;
    /** Longer than any stream. Each application sends a part of its own. */
    private static final ByteBuf CONTENT = randomBytes(1 << 20);

    /** Bytes given to {@link #write}, and those of them that the connection took. */
    long offered;

    long accepted;
    long received;
    boolean stalled;
    boolean outputShut;
    boolean inputEnded;
    boolean closed;
    /** Whether it closed with SO_LINGER 0, and whether its output was still open then. */
    boolean aborted;

    boolean abortedWhileWriting;
    IOException readError;
    IOException writeError;
    Application peer;

    private final World world;
    private final Host host;
    private final Connection connection;
    private final Gather gather;
    private final ByteBuf inbox = Unpooled.wrappedBuffer(new byte[2048]);
    private final int contentStart;
    private final boolean allowsHalfClosure;
    private final boolean closesOnWriteError;
    private int closeCallbacks;

    Application(World world, Host host, Gather gather) {
        this.world = world;
        this.host = host;
        this.connection = host.connection;
        this.gather = gather;
        this.contentStart = world.between(0, CONTENT.capacity() / 2);
        this.allowsHalfClosure = !world.oneIn(4);
        this.closesOnWriteError = world.oneIn(2);
    }

    private static ByteBuf randomBytes(int length) {
        byte[] bytes = new byte[length];
        new Random(0).nextBytes(bytes);
        return Unpooled.wrappedBuffer(
                ByteBuffer.allocateDirect(length).put(bytes).flip());
    }

    long pending() {
        return outputShut ? 0 : offered - accepted;
    }

    boolean sawError() {
        return readError != null || writeError != null;
    }

    /** On TCP, the end of input proves that nothing is missing unless some call has reported a reset. */
    boolean sawCleanEnd() {
        boolean writeSawReset = writeError instanceof Refusal
                || (writeError instanceof Errors.NativeIoException e
                        && e.expectedErr() == Errors.ERRNO_ECONNRESET_NEGATIVE);
        return inputEnded && readError == null && !writeSawReset;
    }

    boolean isFullyClosed() {
        return closeCallbacks == 1;
    }

    void onReady() {
        check(!closed, "a closed connection called its application");
        flush();
        if (isReadDue()) {
            read();
            wakeIfReadDue();
        }
    }

    void write(int length) {
        if (!outputShut) {
            world.log(host, "write", length);
            boolean waiting = pending() > 0;
            offered += length;
            if (!waiting || world.oneIn(2)) {
                flush();
            }
        }
    }

    private void flush() {
        try {
            for (int attempts = 0; pending() > 0; attempts++) {
                if (attempts == WRITE_ATTEMPTS) {
                    connection.wake();
                    return;
                }
                if (connection.writeCapacity(pending()) == 0) {
                    return;
                }
                writeOnce();
            }
        } catch (IOException e) {
            world.log(host, "write failed: " + e, accepted);
            writeError = e;
            if (closesOnWriteError) {
                close();
            } else {
                shutdownOutput();
            }
        }
    }

    private void writeOnce() throws IOException {
        int start = contentStart + (int) accepted;
        int length = (int) pending();
        int first = world.between(1, length);
        gather.add(CONTENT.slice(start, first));
        if (connection.settings().corked || !world.oneIn(4)) {
            gather.add(CONTENT.slice(start + first, length - first));
        }
        try {
            accepted += connection.write(gather);
            world.log(host, "accepted so far", accepted);
        } finally {
            gather.clear();
        }
    }

    void setStalled(boolean value) {
        world.log(host, value ? "stall" : "resume", received);
        stalled = value;
        wakeIfReadDue();
    }

    private boolean isReadDue() {
        return !closed && !inputEnded && !stalled && connection.isReadable();
    }

    private void wakeIfReadDue() {
        if (isReadDue()) {
            connection.wake();
        }
    }

    private void read() {
        int count;
        try {
            int reads = 0;
            do {
                count = connection.read(inbox.setIndex(0, 0).writerIndex(inbox.capacity() - world.pick(5, 100, 2048)));
                verify(count);
            } while (count > 0 && ++reads < READS_PER_TURN && connection.isReadable());
        } catch (IOException e) {
            world.log(host, "read failed: " + e, received);
            readError = e;
            count = -1;
        }
        if (count < 0) {
            world.log(host, "end of input", received);
            inputEnded = true;
            if (!allowsHalfClosure) {
                close();
            }
        }
    }

    private void verify(int count) {
        if (count > 0) {
            int expectedAt = peer.contentStart + (int) received;
            received += count;
            world.log(host, "received so far", received);
            check(received <= peer.offered, host + " read bytes that were never written");
            check(
                    ByteBufUtil.equals(inbox, inbox.writerIndex() - count, CONTENT, expectedAt, count),
                    host + " read wrong bytes");
        }
    }

    void setCorked(boolean corked) {
        world.log(host, corked ? "cork" : "uncork", accepted);
        connection.settings().corked = corked;
        connection.wake();
    }

    private void lastFlush() {
        if (!outputShut && writeError == null && !connection.isPlain()) {
            connection.hurry();
            flush();
        }
    }

    void shutdownOutput() {
        lastFlush();
        if (!outputShut) {
            world.log(host, "shutdownOutput", accepted);
            outputShut = true;
            try {
                connection.shutdownOutput();
            } catch (IOException | NotYetConnectedException e) {
                writeError = writeError != null ? writeError : new IOException("shutdownOutput failed", e);
            }
        }
    }

    void abort() {
        aborted = true;
        abortedWhileWriting = !outputShut;
        connection.settings().linger = 0;
        host.socket.resetOnClose();
        outputShut = true;
        close();
    }

    void close() {
        lastFlush();
        if (!closed) {
            world.log(host, aborted ? "abort" : "close", accepted);
            closed = true;
            outputShut = true;
            try {
                long lingerEnd = world.now() + TimeUnit.SECONDS.toNanos(connection.settings().linger);
                connection.close(() -> onClosed(lingerEnd));
            } catch (IOException e) {
                throw new AssertionError(e);
            }
        }
    }

    private void onClosed(long lingerEnd) {
        closeCallbacks++;
        check(host.dead || world.now() >= lingerEnd || host.socket.isSettled(), host + " stopped lingering early");
    }
}
