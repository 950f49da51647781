package io.nettysmc.engine.simulation;

import static io.nettysmc.engine.simulation.World.check;

import io.nettysmc.engine.linux.Bytes;
import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.Gather;
import io.nettysmc.engine.loop.FdSelector;
import io.nettysmc.engine.stream.ByteQueue;
import io.nettysmc.engine.stream.TcpSocket;
import java.io.IOException;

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
final class SimulatedSocket implements TcpSocket, FdSelector {
    private static final IOException RESET = new ErrnoException("socket", ErrnoException.ECONNRESET);
    private static final IOException BROKEN_PIPE = new ErrnoException("socket", ErrnoException.EPIPE);

    private final World world;
    private final String name;
    private final int fd;
    private final ByteQueue unsent = new ByteQueue();
    private final ByteQueue unread = new ByteQueue();
    private final int sendCapacity;
    private final int receiveCapacity;
    private SimulatedSocket peer;

    /** All bytes that reads have taken, the engine's own too. */
    long bytesRead;

    private int inFlight;
    private boolean finQueued;
    private boolean finSent;
    private boolean finReceived;
    private boolean resetQueued;
    /** Whether either end has reset the connection. */
    private boolean broken;

    private boolean disconnected;
    private boolean resetOnClose;
    private boolean closed;
    private IOException error;

    private Watcher watcher;
    private boolean edge;
    private boolean wantsRoom;

    SimulatedSocket(World world, Machine machine) {
        this.fd = machine.open(this);
        this.world = world;
        this.name = machine + "'s kernel";
        this.sendCapacity = world.scale * world.pick(7, 40, 300, 4000);
        this.receiveCapacity = world.scale * world.pick(16, 40, 300, 4000);
        world.step(this, "transmit", this::canTransmit, this::transmit);
        world.step(this, "take an ACK", () -> inFlight > 0 && !broken && !peer.broken, this::onAck);
        world.step(this, "send RST", () -> resetQueued, this::sendReset);
    }

    void connect(SimulatedSocket other) {
        peer = other;
        other.peer = this;
    }

    private boolean canTransmit() {
        if (broken || peer.resetQueued) {
            return false;
        }
        return unsent.size() > 0 ? peer.closed || peer.broken || peer.room() > 0 : finQueued && !finSent;
    }

    private int room() {
        return receiveCapacity - unread.size();
    }

    private void transmit() {
        if (peer.broken || (peer.closed && unsent.size() > 0)) {
            peer.abort();
            return;
        }
        if (unsent.size() > 0) {
            int most = Math.min(unsent.size(), peer.room());
            int count = world.oneIn(3) ? world.between(1, most) : most;
            peer.unread.add(unsent.take(count));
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
        return sendCapacity - unsent.size() - inFlight;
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
    public Watch watch(int watched, int events, Watcher newWatcher) {
        watcher = newWatcher;
        edge = true;
        return new Machine.Cancellation(() -> watcher = null);
    }

    boolean hasEvents() {
        return watcher != null && edge;
    }

    /** Reports the state of this moment, which may be old by the time that the watcher runs. */
    void dispatchEvents() {
        edge = false;
        boolean inputShut = finReceived || broken;
        boolean outputShut = finQueued || broken;
        int events = (unread.size() > 0 ? READABLE : 0)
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
        return fd;
    }

    @Override
    public int read(long target, int limit) throws IOException {
        enterKernel();
        check(limit > 0, "an empty read, which looks like the end");
        int count = Math.min(limit, unread.size());
        if (count > 0) {
            world.log(this, "recv", count);
            unread.takeTo(target, count);
            bytesRead += count;
            return count;
        }
        if (finReceived && !disconnected) {
            return -1;
        }
        throwError();
        check(!disconnected, "a read after the engine has reset the connection");
        return broken ? -1 : 0;
    }

    @Override
    public boolean isReadable() {
        enterKernel();
        return unread.size() > 0 || finReceived || broken;
    }

    @Override
    public int available() {
        enterKernel();
        int count = unread.size();
        world.preempt();
        return count;
    }

    @Override
    public int peek(byte[] target) {
        enterKernel();
        return unread.peek(target);
    }

    @Override
    public long write(long prefix, int prefixLength, Gather data, long limit) throws IOException {
        enterKernel();
        throwError();
        if (broken || finQueued) {
            throw BROKEN_PIPE;
        }
        long offered = prefixLength + Math.min(limit, data.bytes());
        check(offered > 0, "an empty write, which looks like a full socket");
        int count = (int) Math.min(offered, Math.max(0, sendRoom()));
        wantsRoom |= count < offered;
        unsent.add(Bytes.join(prefix, prefixLength, data, limit).limit(count));
        world.log(this, "send", count);
        return count;
    }

    @Override
    public long sendFile(int file, long position, long length) {
        throw new AssertionError("no scenario sends files");
    }

    @Override
    public int unacknowledged() {
        enterKernel();
        return broken ? 0 : unsent.size() + inFlight + (finQueued && !finSent ? 1 : 0);
    }

    @Override
    public int lostToReset() {
        check(broken, "a question about a reset that has not come");
        return unsent.size() + inFlight;
    }

    @Override
    public int get(Option option) {
        enterKernel();
        return option == Option.SEND_BUFFER ? sendCapacity : receiveCapacity;
    }

    @Override
    public void set(Option option, int value) {
        if (option == Option.RESET_ON_CLOSE && !closed) {
            resetOnClose = value != 0;
        }
    }

    @Override
    public void shutdownOutput() throws IOException {
        enterKernel();
        world.log(this, "shutdown", 0);
        if (broken) {
            throw new ErrnoException("shutdown", ErrnoException.ENOTCONN);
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
        unread.take(unread.size());
        edge = true;
    }

    /** What the kernel does when the descriptor closes, whether the process asked or died. */
    @Override
    public void close() {
        world.log(this, "close with unread", unread.size());
        if (!closed && !broken && (unread.size() > 0 || resetOnClose)) {
            abort();
        }
        closed = true;
        finQueued = true;
    }

    /** Sets SO_LINGER to 0. */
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
