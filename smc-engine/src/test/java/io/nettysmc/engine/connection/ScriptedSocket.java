package io.nettysmc.engine.connection;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.DefaultFileRegion;
import io.nettysmc.engine.loop.Loops;
import io.nettysmc.engine.loop.Selector;
import java.io.IOException;
import java.nio.channels.FileChannel;

/** A socket that receives what the test feeds it and drops what is written, and the selector that watches it. */
public class ScriptedSocket implements TcpSocket, Selector {
    private static final int FD = -2;

    private final ByteBuf unread = Unpooled.buffer(0);
    private Watcher watcher;
    private boolean ended;
    private boolean reset;
    private boolean closed;

    public void feed(byte[] bytes) {
        if (!ended && !closed) {
            unread.writeBytes(bytes);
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
    public int read(ByteBuf target, int limit) {
        int count = Math.min(limit, unread.readableBytes());
        target.writeBytes(unread, count);
        return count == 0 && ended ? -1 : count;
    }

    @Override
    public int available() {
        return unread.readableBytes();
    }

    @Override
    public int peek(byte[] target) {
        throw new UnsupportedOperationException();
    }

    @Override
    public long write(ByteBuf prefix, Gather data, long limit) throws IOException {
        if (reset) {
            throw new IOException("Broken pipe");
        }
        return (prefix == null ? 0 : prefix.readableBytes()) + Math.min(limit, data.bytes());
    }

    @Override
    public long sendFile(DefaultFileRegion region, FileChannel file, long limit) {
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
    public void enableKeepAlive() {}

    @Override
    public void shutdownOutput() {}

    @Override
    public void reset() {
        reset = true;
    }

    @Override
    public void close() {
        closed = true;
        unread.release();
    }
}
