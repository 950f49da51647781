package io.nettysmc.engine.rdma;

import io.netty.buffer.ByteBuf;
import io.netty.channel.DefaultFileRegion;
import io.nettysmc.engine.connection.Gather;
import io.nettysmc.engine.connection.TcpSocket;
import io.nettysmc.engine.loop.Loops;
import io.nettysmc.engine.loop.Selector;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.ArrayDeque;
import java.util.Iterator;

/** Half of an in-memory TCP connection, whose test decides when bytes arrive. */
final class PipeSocket implements TcpSocket, Selector {
    /** Written, and not yet at the peer. */
    final ArrayDeque<Byte> inFlight = new ArrayDeque<>();

    private final ArrayDeque<Byte> arrived = new ArrayDeque<>();
    private Watcher watcher;

    /** Moves up to {@code count} of the peer's bytes here. */
    void arrive(PipeSocket peer, int count) {
        for (int i = 0; i < count && !peer.inFlight.isEmpty(); i++) {
            arrived.add(peer.inFlight.remove());
        }
        watcher.onEvents(READABLE);
    }

    @Override
    public Watch watch(int fd, int events, Watcher newWatcher) throws IOException {
        watcher = newWatcher;
        return Loops.DEAF.watch(fd, events, newWatcher);
    }

    @Override
    public int read(ByteBuf target, int limit) {
        int count = Math.min(limit, arrived.size());
        for (int i = 0; i < count; i++) {
            target.writeByte(arrived.remove());
        }
        return count;
    }

    @Override
    public int available() {
        return arrived.size();
    }

    @Override
    public int peek(byte[] target) {
        int count = Math.min(target.length, arrived.size());
        Iterator<Byte> front = arrived.iterator();
        for (int i = 0; i < count; i++) {
            target[i] = front.next();
        }
        return count;
    }

    @Override
    public long write(ByteBuf prefix, Gather data, long limit) {
        long count = prefix == null ? 0 : add(prefix, Long.MAX_VALUE);
        long left = limit;
        for (int i = 0; i < data.count(); i++) {
            left -= add(data.get(i), left);
        }
        return count + limit - left;
    }

    private int add(ByteBuf bytes, long limit) {
        int count = (int) Math.min(limit, bytes.readableBytes());
        for (int i = 0; i < count; i++) {
            inFlight.add(bytes.getByte(bytes.readerIndex() + i));
        }
        return count;
    }

    @Override
    public int fd() {
        return 0;
    }

    @Override
    public long sendFile(DefaultFileRegion region, FileChannel file, long limit) {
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
    public void enableKeepAlive() {}

    @Override
    public void shutdownOutput() {}

    @Override
    public void reset() {}

    @Override
    public void close() {}
}
