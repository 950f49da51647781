package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.linux.Bytes;
import io.nettysmc.engine.linux.Gather;
import io.nettysmc.engine.loop.FdSelector;
import io.nettysmc.engine.loop.Loops;
import io.nettysmc.engine.stream.ByteQueue;
import io.nettysmc.engine.stream.TcpSocket;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Half of an in-memory TCP connection, whose test decides when bytes arrive. */
final class PipeSocket implements TcpSocket, FdSelector {
    /** Written, and not yet at the peer. */
    final ByteQueue inFlight = new ByteQueue();

    private final ByteQueue arrived = new ByteQueue();
    private Watcher watcher;

    /** Moves up to {@code count} of the peer's bytes here. */
    void arrive(PipeSocket peer, int count) {
        arrived.add(peer.inFlight.take(count));
        watcher.onEvents(READABLE);
    }

    @Override
    public Watch watch(int fd, int events, Watcher newWatcher) throws IOException {
        watcher = newWatcher;
        return Loops.DEAF.watch(fd, events, newWatcher);
    }

    @Override
    public int read(long target, int limit) {
        return arrived.takeTo(target, limit);
    }

    @Override
    public boolean isReadable() {
        return arrived.size() > 0;
    }

    @Override
    public int available() {
        return arrived.size();
    }

    @Override
    public int peek(byte[] target) {
        return arrived.peek(target);
    }

    @Override
    public long write(long prefix, int prefixLength, Gather data, long limit) {
        ByteBuffer bytes = Bytes.join(prefix, prefixLength, data, limit);
        inFlight.add(bytes);
        return bytes.limit();
    }

    @Override
    public int fd() {
        return 0;
    }

    @Override
    public long sendFile(int file, long position, long length) {
        throw new UnsupportedOperationException();
    }

    @Override
    public int unacknowledged() {
        return inFlight.size();
    }

    @Override
    public int lostToReset() {
        throw new UnsupportedOperationException();
    }

    @Override
    public int get(Option option) {
        return 0;
    }

    @Override
    public void set(Option option, int value) {}

    @Override
    public void shutdownOutput() {}

    @Override
    public void reset() {}

    @Override
    public void close() {}
}
