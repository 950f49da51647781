package io.nettysmc.engine.stream;

import io.nettysmc.engine.linux.Gather;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.linux.SocketOptions;
import java.io.IOException;
import java.net.InetSocketAddress;

/** The kernel's {@link TcpSocket}. */
public record KernelTcpSocket(InetSocket socket) implements TcpSocket {
    @Override
    public int fd() {
        return socket.fd();
    }

    @Override
    public Runnable onWitnessed() {
        return socket.onWitnessed();
    }

    @Override
    public int read(long target, int limit) throws IOException {
        return socket.receive(target, limit);
    }

    @Override
    public boolean isReadable() {
        return socket.isReadable();
    }

    @Override
    public int available() throws IOException {
        return socket.available();
    }

    @Override
    public int peek(byte[] target) throws IOException {
        return socket.peek(target);
    }

    @Override
    public long write(long prefix, int prefixLength, Gather data, long limit) throws IOException {
        return prefixLength == 0 && data.count() == 1
                ? socket.send(data.address(0), (int) Math.min(limit, data.bytes()))
                : socket.send(prefix, prefixLength, data, limit);
    }

    @Override
    public long sendFile(int file, long position, long length) throws IOException {
        return socket.sendFile(file, position, length);
    }

    @Override
    public int unacknowledged() throws IOException {
        int count = socket.unacknowledged();
        // A reset leaves the kernel's count as it was, for good. It shows in that the socket has no peer any more.
        return count > 0 && socket.remoteAddress() == null ? 0 : count;
    }

    @Override
    public int lostToReset() throws IOException {
        return socket.unacknowledged();
    }

    @Override
    public int get(Option option) throws IOException {
        return switch (option) {
            case SEND_BUFFER -> socket.options().get(SocketOptions.SOL_SOCKET, SocketOptions.SO_SNDBUF);
            case RECEIVE_BUFFER -> socket.options().get(SocketOptions.SOL_SOCKET, SocketOptions.SO_RCVBUF);
            default -> throw new IllegalArgumentException(option + " cannot be read");
        };
    }

    @Override
    public void set(Option option, int value) {
        try {
            switch (option) {
                case KEEP_ALIVE -> startProbingUnlessLoopback();
                case USER_TIMEOUT_SUSPENDED -> socket.options().setUserTimeoutSuspended(value != 0);
                case RESET_ON_CLOSE -> socket.options().setResetOnClose(value != 0);
                default -> throw new IllegalArgumentException(option + " cannot be set");
            }
        } catch (IOException ignored) {
            // The descriptor is closed.
        }
    }

    /** Any other address may be translated, even if both ends are in one network namespace. */
    private void startProbingUnlessLoopback() throws IOException {
        InetSocketAddress peer = socket.remoteAddress();
        if (peer != null && !peer.getAddress().isLoopbackAddress()) {
            socket.options().startProbing();
        }
    }

    @Override
    public void shutdownOutput() throws IOException {
        // No more data will carry an ACK, and the peer judges by ours whether its control messages found us open.
        socket.options().set(SocketOptions.IPPROTO_TCP, SocketOptions.TCP_QUICKACK, 1);
        socket.shutdownOutput();
    }

    @Override
    public void reset() {
        try {
            socket.options().setResetOnClose(true);
        } catch (IOException ignored) {
            // The next call is enough by itself.
        }
        try {
            socket.disconnect();
        } catch (IOException ignored) {
            // Then the connection is gone already, or the linger time resets it at close.
        }
    }

    @Override
    public void close() {
        socket.close();
    }
}
