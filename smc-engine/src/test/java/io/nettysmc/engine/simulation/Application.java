package io.nettysmc.engine.simulation;

import static io.nettysmc.engine.simulation.World.check;

import io.nettysmc.engine.linux.Bytes;
import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.Gather;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.stream.Connection;
import io.nettysmc.engine.stream.ConnectionWriter;
import java.io.IOException;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/**
 * Uses a connection as a channel or the agent does, and checks every byte that it reads. It never tries again of its
 * own accord, so a lost wake-up leaves it stuck.
 */
final class Application {
    private static final int WRITE_ATTEMPTS = 16;
    private static final int READS_PER_TURN = 4;
    private static final Bytes CONTENT = randomBytes(16 << 20);

    /** One for each application of a scenario, since one may run in the middle of the other's read. */
    private static final Bytes[] INBOXES = {new Bytes(1 << 16), new Bytes(1 << 16)};

    /** Bytes given to {@link #write}, and those of them that the connection took. */
    long offered;

    long accepted;
    long received;
    boolean stalled;
    boolean hasStalled;
    boolean outputShut;
    boolean inputEnded;
    boolean closed;
    /** Whether it closed with SO_LINGER 0, and whether its output was still open then. */
    boolean aborted;

    boolean abortedWhileWriting;
    IOException readError;
    IOException writeError;
    Application peer;

    /** Whether it asks before each write, and has a last flush, as a channel does and the agent does not. */
    boolean defers;

    private final World world;
    final Host host;
    private final Connection connection;

    private final Bytes inbox;

    /** From each stream offset on, how far ahead in {@link #CONTENT} the bytes lie. Refused bytes may be replaced. */
    private final TreeMap<Long, Integer> shifts = new TreeMap<>();

    private boolean inWrite;

    /** Whether it asks {@code isReadable} rather than {@code mayBeReadable}, so that a read must not return 0. */
    private final boolean asksExactly;

    private final boolean allowsHalfClosure;
    private final boolean closesOnWriteError;
    private int closeCallbacks;

    Application(World world, Host host) {
        this.world = world;
        this.host = host;
        this.connection = host.connection;

        this.defers = !world.oneIn(3);
        chooseContent();
        this.inbox = INBOXES[host.client ? 0 : 1];
        this.asksExactly = world.oneIn(2);
        this.allowsHalfClosure = !world.oneIn(4);
        this.closesOnWriteError = world.oneIn(2);
    }

    private static Bytes randomBytes(int length) {
        byte[] bytes = new byte[length];
        new Random(0).nextBytes(bytes);
        return new Bytes(length).put(bytes);
    }

    private void chooseContent() {
        shifts.put(accepted, world.between(0, CONTENT.buffer.capacity() / 2));
    }

    private int indexOf(long offset) {
        return shifts.floorEntry(offset).getValue() + (int) offset;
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
                || (writeError != null && writeError == connection.failure() && host.passing.failed)
                || ErrnoException.is(writeError, ErrnoException.ECONNRESET);
        return inputEnded && readError == null && !writeSawReset;
    }

    boolean isFullyClosed() {
        return closeCallbacks == 1;
    }

    void onReady() {
        check(!closed, "a closed connection called its application");
        if (host.passing.isUnderWay()) {
            host.passing.poll();
        }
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
            for (int attempts = 0; pending() > 0 && !host.passing.isUnderWay(); attempts++) {
                if (attempts == WRITE_ATTEMPTS) {
                    connection.wake();
                    return;
                }
                inWrite = true;
                long count = writeOnce();
                inWrite = false;
                accepted += count;
                check(peer.received <= accepted, peer.host + " read bytes that a write refused");
                chooseContent();
                world.log(host, "accepted so far", accepted);
                if (count == 0 && !connection.writer().isWritable()) {
                    return;
                }
            }
        } catch (IOException e) {
            inWrite = false;
            world.log(host, "write failed: " + e, accepted);
            writeError = e;
            if (closesOnWriteError) {
                close();
            } else {
                shutdownOutput();
            }
        }
    }

    /** Makes the calls by which the front ends write from memory. */
    private long writeOnce() throws IOException {
        long start = CONTENT.address + indexOf(accepted);
        int length = (int) pending();
        ConnectionWriter writer = connection.writer();
        int count = defers && world.oneIn(4) ? writer.tryWrite(start, length) : 0;
        if (count > 0 || (defers && writer.tryDefer(length))) {
            return count;
        }
        return world.oneIn(3) ? writer.write(this::gather) : writer.write(start, length);
    }

    private void gather(Gather target, long capacity) {
        long start = CONTENT.address + indexOf(accepted);
        int length = (int) pending();
        int first = world.between(1, length);
        target.add(start, first);
        if (connection.settings().corked || !world.oneIn(4)) {
            target.add(start + first, length - first);
        }
    }

    void setStalled(boolean value) {
        world.log(host, value ? "stall" : "resume", received);
        stalled = value;
        hasStalled |= value;
        wakeIfReadDue();
    }

    private boolean isReadDue() {
        return !closed && !inputEnded && !stalled && !host.passing.isUnderWay() && isReadable();
    }

    private boolean isReadable() {
        return asksExactly
                ? connection.reader().isReadable()
                : connection.reader().mayBeReadable();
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
                int most = world.scale * world.pick(5, 100, 2048);
                count = connection.reader().read(inbox.address, most);
                check(count != 0 || !asksExactly, host + " was told that it could read, and could not");
                verify(count);
            } while (count > 0 && ++reads < READS_PER_TURN && isReadable());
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
            long start = received;
            received += count;
            world.log(host, "received so far", received);
            host.passing.checkRead();
            check(received <= (peer.inWrite ? peer.offered : peer.accepted), host + " read bytes that no write took");
            for (long from = start, to; from < received; from = to) {
                Long next = peer.shifts.higherKey(from);
                to = next == null ? received : Math.min(next, received);
                int length = (int) (to - from);
                check(
                        inbox.buffer
                                .slice((int) (from - start), length)
                                .equals(CONTENT.buffer.slice(peer.indexOf(from), length)),
                        host + " read wrong bytes");
            }
        }
    }

    void setCorked(boolean corked) {
        world.log(host, corked ? "cork" : "uncork", accepted);
        connection.settings().corked = corked;
        connection.wake();
    }

    private void lastFlush() {
        if (defers && !outputShut && writeError == null && connection.writer().beginClosing()) {
            flush();
        }
    }

    void shutdownOutput() {
        lastFlush();
        if (!outputShut) {
            world.log(host, "shutdownOutput", accepted);
            outputShut = true;
            try {
                connection.writer().shutdownOutput();
            } catch (IOException e) {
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
            aborted |= host.passing.isUnderWay();
            host.passing.cancel();
            outputShut = true;
            try {
                long lingerEnd = world.now() + TimeUnit.SECONDS.toNanos(connection.settings().linger);
                host.onClosing.run();
                connection.close(() -> onClosed(lingerEnd));
            } catch (IOException e) {
                throw new AssertionError(e);
            }
        }
    }

    void onClosedByFault() {
        closeCallbacks = 1;
    }

    private void onClosed(long lingerEnd) {
        closeCallbacks++;
        boolean reset = peer.host.machine.dead || host.connection.failure() != null;
        check(
                host.machine.dead || reset || world.now() >= lingerEnd || host.socket.isSettled(),
                host + " stopped lingering early");
    }
}
