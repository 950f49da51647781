package app.sockets;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.concurrent.locks.LockSupport;
import javax.net.ssl.SSLSocket;

/**
 * Sends {@link Payload} on one socket, and checks what arrives, for one writer and one reader at a time. Where the
 * channel does not block, a call waits on the selector that it is given, or tries again and again if that is -1.
 */
final class Streams {
    private static final int READ_SIZE = 96 << 10;

    /** A timed read that is not meant to end by its time outlasts the set-up of thousands of other connections. */
    private static final int PATIENCE_MILLIS = 300_000;

    private static final ByteBuffer EMPTY = ByteBuffer.allocate(0);

    final Selectors selectors = new Selectors();

    private final Socket socket;
    private final SocketChannel channel;
    private final InputStream input;
    private final OutputStream output;
    private ByteBuffer heap = EMPTY;
    private ByteBuffer direct = EMPTY;
    private volatile long sent;
    private volatile long received;

    Streams(Socket socket) throws IOException {
        this.socket = socket;
        channel = socket.getChannel();
        input = socket.getInputStream();
        output = socket.getOutputStream();
    }

    long sent() {
        return sent;
    }

    long received() {
        return received;
    }

    int available() throws IOException {
        return input.available();
    }

    /** Writes one small message. */
    void ping() throws IOException {
        write(64, usualWay(), -1);
    }

    /** Reads one. */
    void pong() throws IOException {
        if (!read(64, usualWay(), -1)) {
            throw new EOFException();
        }
    }

    Way usualWay() {
        return channel == null || socket instanceof SSLSocket ? Way.STREAM : Way.HEAP_BUFFER;
    }

    /** Exchanges messages with a {@link Mirror} until this JVM has sent one by shared memory. */
    void move() throws Exception {
        long before = Jvm.counter("SHARED_MEMORY_BYTES_SENT");
        boolean moved = Jvm.eventually(() -> {
            ping();
            pong();
            return Jvm.counter("SHARED_MEMORY_BYTES_SENT") > before;
        });
        if (!moved) {
            throw new AssertionError("The connection stays on TCP");
        }
    }

    /** Returns whether each call took all that it was offered. */
    boolean write(long count, Way way, int selector) throws IOException {
        boolean whole = true;
        for (long end = sent + count; sent < end; ) {
            int offered = (int) Math.min(end - sent, Payload.PERIOD);
            long taken = writeOnce(offered, way);
            sent += taken;
            whole &= taken == offered;
            if (taken == 0) {
                await(selector, SelectionKey.OP_WRITE);
            }
        }
        return whole;
    }

    /** How many bytes go before the failure depends on buffers and delays, and so is left out. */
    String writeUntilFailure(int count, Way way, int selector) {
        try {
            while (true) {
                write(count, way, selector);
                LockSupport.parkNanos(200_000);
            }
        } catch (IOException e) {
            // A call that has written a part returns its count, and the next one finds the channel closed already.
            return (e.getClass() == AsynchronousCloseException.class ? new ClosedChannelException() : e).toString();
        }
    }

    private long writeOnce(int count, Way way) throws IOException {
        int half = count / 2;
        return switch (way) {
            case STREAM, TIMED_STREAM -> {
                output.write(Payload.BYTES, Payload.indexOf(sent), count);
                yield count;
            }
            case HEAP_BUFFER -> channel.write(Payload.heap(sent, count));
            case DIRECT_BUFFER -> channel.write(Payload.direct(sent, count));
            case BUFFERS ->
                channel.write(
                        new ByteBuffer[] {Payload.heap(sent, half), EMPTY, Payload.direct(sent + half, count - half)});
            case FILE -> Payload.FILE.transferTo(Payload.indexOf(sent), count, channel);
        };
    }

    /** Only a byte that the peer reads in line has a place in the stream. */
    void sendUrgent(boolean inline) throws IOException {
        socket.sendUrgentData(inline ? Payload.BYTES[Payload.indexOf(sent)] : '!');
        sent += inline ? 1 : 0;
    }

    /** Returns false if the stream ends first. */
    boolean read(long count, Way way, int selector) throws IOException {
        for (long left = count; left > 0; ) {
            long taken = readOnce((int) Math.min(left, READ_SIZE), way, way == Way.TIMED_STREAM ? PATIENCE_MILLIS : 0);
            if (taken < 0) {
                return false;
            } else if (taken == 0) {
                await(selector, SelectionKey.OP_READ);
            }
            left -= taken;
        }
        return true;
    }

    long readOnce(int count, Way way, int timeoutMillis) throws IOException {
        if (way.isStream() && !socket.isClosed()) {
            socket.setSoTimeout(timeoutMillis);
        }
        ByteBuffer buffer = buffer(count, way == Way.DIRECT_BUFFER);
        long taken = switch (way) {
            case STREAM, TIMED_STREAM -> input.read(buffer.array(), 0, count);
            case HEAP_BUFFER, DIRECT_BUFFER -> channel.read(buffer);
            case BUFFERS ->
                channel.read(
                        new ByteBuffer[] {buffer.slice(0, count / 2), EMPTY, buffer.slice(count / 2, count - count / 2)
                        });
            case FILE -> readThroughFile(buffer);
        };
        if (taken > 0) {
            Payload.check(received, buffer.slice(0, (int) taken));
            received += taken;
        }
        return taken;
    }

    private ByteBuffer buffer(int size, boolean isDirect) {
        if (isDirect && direct.capacity() < size) {
            direct = ByteBuffer.allocateDirect(READ_SIZE);
        } else if (!isDirect && heap.capacity() < size) {
            heap = ByteBuffer.allocate(size);
        }
        return (isDirect ? direct : heap).clear().limit(size);
    }

    private long readThroughFile(ByteBuffer buffer) throws IOException {
        try (FileChannel file = Payload.newFile()) {
            long taken = file.transferFrom(channel, 0, buffer.remaining());
            file.read(buffer, 0);
            return taken;
        }
    }

    private void await(int selector, int operation) throws IOException {
        if (selector < 0 || channel.isBlocking()) {
            LockSupport.parkNanos(100_000);
        } else {
            selectors.select(selector, channel, operation, -1);
        }
    }
}
