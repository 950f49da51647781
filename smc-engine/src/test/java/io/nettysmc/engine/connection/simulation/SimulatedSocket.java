package io.nettysmc.engine.connection.simulation;

import static io.nettysmc.engine.connection.simulation.World.check;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.DefaultFileRegion;
import io.netty.channel.unix.Errors;
import io.nettysmc.engine.connection.Gather;
import io.nettysmc.engine.connection.TcpSocket;
import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.loop.Selector;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.NotYetConnectedException;

/**
 * One end of a TCP connection with tiny buffers, and an edge-triggered epoll that watches it. As on Linux:
 *
 * <ul>
 *   <li>A reset destroys what was not yet sent, but not what was received. One call reports it, whichever comes first.
 *   <li>A read that finds a FIN reports the end, even if a reset came after it.
 *   <li>Closing with unread bytes resets, and so do bytes that reach a closed socket.
 *   <li>Room for writing is announced only after a write has found none.
 * </ul>
 */
final class SimulatedSocket implements TcpSocket, Selector {
    private static final IOException RESET;
    private static final IOException BROKEN_PIPE;

    static {
        Linux.probe();
        RESET = Errors.newIOException("socket", Errors.ERRNO_ECONNRESET_NEGATIVE);
        BROKEN_PIPE = Errors.newIOException("socket", Errors.ERRNO_EPIPE_NEGATIVE);
    }

    private final World world;
    private final String name;
    private final ByteBuf unsent;
    private final ByteBuf unread;
    private SimulatedSocket peer;

    private int inFlight;
    private boolean finQueued;
    private boolean finSent;
    private boolean finReceived;
    private boolean resetQueued;
    /** Reset, by either end. */
    private boolean broken;

    private boolean disconnected;
    private boolean resetOnClose;
    private boolean closed;
    private IOException error;

    private Watcher watcher;
    private boolean edge;
    private boolean wantsRoom;

    SimulatedSocket(World world, String name) {
        this.world = world;
        this.name = name + "'s kernel";
        this.unsent = queue(world.pick(7, 40, 300, 4000));
        this.unread = queue(world.pick(16, 40, 300, 4000));
        world.step(this, "transmit", this::canTransmit, this::transmit);
        world.step(this, "take an ACK", () -> inFlight > 0 && !broken && !peer.broken, this::onAck);
        world.step(this, "send RST", () -> resetQueued, this::sendReset);
    }

    private static ByteBuf queue(int capacity) {
        return Unpooled.wrappedBuffer(new byte[capacity]).clear();
    }

    void connect(SimulatedSocket other) {
        peer = other;
        other.peer = this;
    }

    private boolean canTransmit() {
        if (broken || peer.resetQueued) {
            return false;
        }
        return unsent.isReadable() ? peer.closed || peer.broken || peer.room() > 0 : finQueued && !finSent;
    }

    private int room() {
        return unread.capacity() - unread.readableBytes();
    }

    private void transmit() {
        if (peer.broken || (peer.closed && unsent.isReadable())) {
            peer.abort();
            return;
        }
        if (unsent.isReadable()) {
            int most = Math.min(unsent.readableBytes(), peer.room());
            int count = world.oneIn(3) ? world.between(1, most) : most;
            peer.unread.discardReadBytes().writeBytes(unsent, count);
            inFlight += count;
        } else {
            finSent = true;
            inFlight++;
            peer.finReceived = true;
        }
        peer.edge = true;
    }

    private void onAck() {
        inFlight = 0;
        if (wantsRoom && sendRoom() > 0) {
            wantsRoom = false;
            edge = true;
        }
    }

    private int sendRoom() {
        return unsent.capacity() - unsent.readableBytes() - inFlight;
    }

    private void abort() {
        broken = true;
        resetQueued = true;
    }

    private void sendReset() {
        resetQueued = false;
        if (!peer.broken) {
            peer.broken = true;
            peer.error = peer.finReceived ? BROKEN_PIPE : RESET;
            peer.edge = true;
        }
    }

    @Override
    public Watch watch(int fd, int events, Watcher newWatcher) {
        watcher = newWatcher;
        edge = true;
        return new Watch() {
            @Override
            public void change(int newEvents) {
                throw new AssertionError("the socket's events never change");
            }

            @Override
            public void cancel() {
                watcher = null;
            }
        };
    }

    boolean hasEvents() {
        return watcher != null && edge;
    }

    /** Reports the state of this moment, which may be old by the time that the watcher runs. */
    void dispatchEvents() {
        edge = false;
        boolean inputShut = finReceived || broken;
        boolean outputShut = finQueued || broken;
        int events = (unread.isReadable() ? READABLE : 0)
                | (inputShut ? READABLE | PEER_SHUT_DOWN : 0)
                | (outputShut || sendRoom() > 0 ? WRITABLE : 0)
                | (inputShut && outputShut ? HANG_UP : 0)
                | (error != null ? ERROR : 0);
        if (events != 0) {
            world.preempt();
            watcher.onEvents(events);
        }
    }

    private void enterKernel() {
        check(!closed, "a call on a closed descriptor");
        world.preempt();
    }

    private void throwError() throws IOException {
        IOException taken = error;
        error = null;
        if (taken != null) {
            world.log(this, taken, 0);
            throw taken;
        }
    }

    @Override
    public int fd() {
        return 0;
    }

    @Override
    public int read(ByteBuf target, int limit) throws IOException {
        enterKernel();
        check(limit > 0, "an empty read, which looks like the end");
        int count = Math.min(limit, unread.readableBytes());
        if (count > 0) {
            world.log(this, "recv", count);
            target.writeBytes(unread, count);
            return count;
        }
        if (finReceived && !disconnected) {
            return -1;
        }
        throwError();
        if (disconnected) {
            throw new NotYetConnectedException();
        }
        return broken ? -1 : 0;
    }

    @Override
    public int available() {
        enterKernel();
        int count = unread.readableBytes();
        world.preempt();
        return count;
    }

    @Override
    public int peek(byte[] target) {
        enterKernel();
        int count = Math.min(target.length, unread.readableBytes());
        unread.getBytes(unread.readerIndex(), target, 0, count);
        return count;
    }

    @Override
    public long write(ByteBuf prefix, Gather data, long limit) throws IOException {
        enterKernel();
        throwError();
        if (broken || finQueued) {
            throw BROKEN_PIPE;
        }
        long offered = (prefix == null ? 0 : prefix.readableBytes()) + Math.min(limit, data.bytes());
        check(offered > 0, "an empty write, which looks like a full socket");
        int count = (int) Math.min(offered, Math.max(0, sendRoom()));
        wantsRoom |= count < offered;
        unsent.discardReadBytes();
        int left = prefix == null ? count : append(prefix, count);
        for (int i = 0; left > 0; i++) {
            left = append(data.get(i), left);
        }
        world.log(this, "send", count);
        return count;
    }

    private int append(ByteBuf source, int most) {
        int count = Math.min(most, source.readableBytes());
        unsent.writeBytes(source, source.readerIndex(), count);
        return most - count;
    }

    @Override
    public long sendFile(DefaultFileRegion region, FileChannel file, long limit) {
        throw new AssertionError("no scenario sends files");
    }

    @Override
    public int unacknowledged() {
        enterKernel();
        return broken ? 0 : unsent.readableBytes() + inFlight + (finQueued && !finSent ? 1 : 0);
    }

    @Override
    public int lostToReset() {
        check(broken, "a question about a reset that has not come");
        return unsent.readableBytes() + inFlight;
    }

    @Override
    public void enableKeepAlive() {
        enterKernel();
    }

    @Override
    public void shutdownOutput() {
        enterKernel();
        world.log(this, "shutdown", 0);
        if (broken) {
            throw new NotYetConnectedException();
        }
        finQueued = true;
        edge = true;
    }

    @Override
    public void reset() {
        if (closed) {
            return; // The process has died, and is being cleared away.
        }
        enterKernel();
        world.log(this, "reset", 0);
        if (!broken) {
            abort();
            error = RESET;
        }
        disconnected = true;
        unread.clear();
        edge = true;
    }

    /** What the kernel does when the descriptor closes, whether the process asked or died. */
    @Override
    public void close() {
        world.log(this, "close with unread", unread.readableBytes());
        if (!closed && !broken && (unread.isReadable() || resetOnClose)) {
            abort();
        }
        closed = true;
        finQueued = true;
    }

    /** SO_LINGER 0. */
    void resetOnClose() {
        resetOnClose = true;
    }

    /** Whether the peer's kernel has acknowledged everything up to the FIN, or never will. */
    boolean isSettled() {
        return broken || (finSent && inFlight == 0);
    }

    boolean isClosed() {
        return closed;
    }

    @Override
    public String toString() {
        return name;
    }
}
