package io.nettysmc.engine.connection;

import io.netty.buffer.ByteBuf;
import io.netty.channel.DefaultFileRegion;
import io.netty.channel.unix.IovArray;
import io.netty.channel.unix.Socket;
import io.nettysmc.engine.linux.TcpCalls;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;

/** A {@link TcpSocket} on Netty's own socket calls, so that its exceptions are those of epoll. */
public final class KernelTcpSocket implements TcpSocket {
    private static final int IPPROTO_TCP = 6;
    private static final int TCP_QUICKACK = 12;

    private final Socket socket;

    public KernelTcpSocket(Socket socket) {
        this.socket = socket;
    }

    @Override
    public int fd() {
        return socket.intValue();
    }

    @Override
    public int read(ByteBuf target, int limit) throws IOException {
        int index = target.writerIndex();
        int count;
        if (target.hasMemoryAddress()) {
            count = socket.recvAddress(target.memoryAddress(), index, index + limit);
        } else {
            ByteBuffer view = target.internalNioBuffer(index, limit);
            count = socket.recv(view, view.position(), view.limit());
        }
        if (count > 0) {
            target.writerIndex(index + count);
        }
        return count;
    }

    @Override
    public int available() throws IOException {
        return TcpCalls.available(fd());
    }

    @Override
    public int peek(byte[] target) throws IOException {
        return TcpCalls.peek(fd(), target);
    }

    @Override
    public long write(@Nullable ByteBuf prefix, Gather data, long limit) throws IOException {
        if (prefix == null && data.count() == 1 && data.get(0).hasMemoryAddress()) {
            ByteBuf only = data.get(0);
            int length = (int) Math.min(limit, only.readableBytes());
            return socket.sendAddress(only.memoryAddress(), only.readerIndex(), only.readerIndex() + length);
        }
        IovArray iovecs = data.toIovecs(prefix, limit);
        return socket.writevAddresses(iovecs.memoryAddress(0), iovecs.count());
    }

    @Override
    public long sendFile(DefaultFileRegion region, FileChannel file, long limit) throws IOException {
        return TcpCalls.sendFile(fd(), region, file, limit);
    }

    @Override
    public int unacknowledged() throws IOException {
        int count = TcpCalls.unacknowledged(fd());
        // A reset leaves the kernel's count as it was, for good. It shows in that the socket has no peer any more.
        return count > 0 && socket.remoteAddress() == null ? 0 : count;
    }

    @Override
    public int lostToReset() throws IOException {
        return TcpCalls.unacknowledged(fd());
    }

    @Override
    public void enableKeepAlive() throws IOException {
        socket.setKeepAlive(true);
    }

    @Override
    public void shutdownOutput() throws IOException {
        // No more data will carry an ACK, and the peer judges by ours whether its control messages found us open.
        socket.setIntOpt(IPPROTO_TCP, TCP_QUICKACK, 1);
        socket.shutdown(false, true);
    }

    @Override
    public void reset() {
        try {
            socket.setSoLinger(0);
            socket.disconnect();
        } catch (IOException ignored) {
            // Then the connection is gone already, or the linger time resets it at close.
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
