package io.nettysmc.engine.stream;

import io.nettysmc.engine.linux.Gather;
import io.nettysmc.engine.loop.FdSelector;
import io.nettysmc.engine.loop.Loops;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A socket that receives what the test feeds it and drops what is written, and the selector that watches it. */
public class ScriptedSocket implements TcpSocket, FdSelector {
    private static final int FD = -2;

    private final ByteQueue unread = new ByteQueue();
    private Watcher watcher;
    private boolean ended;
    private boolean reset;
    private boolean closed;

    public void feed(byte[] bytes) {
        if (!ended && !closed) {
            unread.add(ByteBuffer.wrap(bytes));
            watcher.onEvents(READABLE);
        }
    }

    public void feedEnd() {
        ended = true;
        if (!closed) {
            watcher.onEvents(READABLE | PEER_SHUT_DOWN);
        }
    }

    public boolean isReset() {
        return reset;
    }

    @Override
    public Watch watch(int fd, int events, Watcher newWatcher) throws IOException {
        watcher = fd == FD ? newWatcher : watcher;
        return Loops.DEAF.watch(fd, events, newWatcher);
    }

    @Override
    public int fd() {
        return FD;
    }

    @Override
    public int read(long target, int limit) {
        int count = unread.takeTo(target, limit);
        return count == 0 && ended ? -1 : count;
    }

    @Override
    public boolean isReadable() {
        return ended || unread.size() > 0;
    }

    @Override
    public int available() {
        return unread.size();
    }

    @Override
    public int peek(byte[] target) {
        throw new UnsupportedOperationException();
    }

    @Override
    public long write(long prefix, int prefixLength, Gather data, long limit) throws IOException {
        if (reset) {
            throw new IOException("Broken pipe");
        }
        return prefixLength + Math.min(limit, data.bytes());
    }

    @Override
    public long sendFile(int file, long position, long length) {
        throw new UnsupportedOperationException();
    }

    @Override
    public int unacknowledged() {
        return 0;
    }

    @Override
    public int lostToReset() {
        return 0;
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
    public void reset() {
        reset = true;
    }

    @Override
    public void close() {
        closed = true;
    }
}
