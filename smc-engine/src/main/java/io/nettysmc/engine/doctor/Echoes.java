package io.nettysmc.engine.doctor;

import io.nettysmc.engine.SmcSocket;
import io.nettysmc.engine.SmcSockets;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.linux.SocketOptions;
import io.nettysmc.engine.settings.Mode;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Status;
import io.nettysmc.engine.status.StreamPath;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Random;
import java.util.Set;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Sends messages to an {@link EchoServer}, one at a time, and compares every byte that comes back. */
final class Echoes implements SmcSocket.Listener {
    static final int LARGEST = 1 << 20;

    /** Each message is cut from random bytes at another place, so that a stale one cannot pass for it. */
    private static final int NUM_PLACES = 4093;

    /** The buffer holds those bytes, and then what comes back. */
    private static final int ECHO_AT = LARGEST + 1 + NUM_PLACES;

    static final int BUFFER_SIZE = 2 * ECHO_AT;

    private static final Duration DEADLINE = Duration.ofMinutes(1);

    private final TestLoop loop;
    private final SmcSocket socket;
    private final Memory buffer;
    private @Nullable IOException failure;
    private int place;
    private int sent;
    private int received;

    private Echoes(TestLoop loop, SmcSocket socket) {
        this.loop = loop;
        this.socket = socket;
        this.buffer = loop.buffer;
    }

    /** Null leaves the fabrics to the setting, and 0 the send buffer. */
    static Echoes connect(
            TestLoop loop, InetSocketAddress address, Mode mode, @Nullable Set<StreamPath> fabrics, int sendBuffer)
            throws IOException {
        SocketSettings settings = loop.newSettings();
        settings.mode = mode;
        settings.fabrics = fabrics != null ? fabrics : settings.fabrics;
        settings.sendBufferSize = sendBuffer;
        Echoes echoes = new Echoes(loop, SmcSockets.unconnected(openSocket(), settings));
        echoes.open(address);
        return echoes;
    }

    static InetSocket openSocket() throws IOException {
        InetSocket socket = InetSocket.openTcp(InetSocket.hostHasIpv6());
        socket.options().set(SocketOptions.IPPROTO_TCP, SocketOptions.TCP_NODELAY, 1);
        return socket;
    }

    private void open(InetSocketAddress address) throws IOException {
        byte[] random = new byte[ECHO_AT];
        new Random().nextBytes(random);
        random[0] = EchoServer.ECHO;
        buffer.buffer().put(0, random);
        loop.attach(socket, this);
        socket.connect(address);
        if (!await(() -> socket.isEstablished() && socket.writer().write(buffer.address(), 1) == 1)) {
            throw new IOException("The connection was not ready within a minute.");
        }
    }

    StreamPath path() {
        return socket.info().status().path();
    }

    /** Repeats while {@code condition} holds for the number of echoes so far, and returns that number. */
    int repeat(int size, IntPredicate condition) throws IOException {
        int count = 0;
        do {
            echo(size);
        } while (condition.test(++count));
        return count;
    }

    private void echo(int size) throws IOException {
        place = (place + 1) % NUM_PLACES;
        sent = 0;
        received = 0;
        if (!await(() -> transfer(size))) {
            throw new IOException(size + " bytes were not back within a minute. If fewer were, check that every"
                    + " interface and switch on the path has the same MTU.");
        }
        if (!buffer.buffer().slice(place, size).equals(buffer.buffer().slice(ECHO_AT, size))) {
            throw new IOException(size + " bytes came back changed. Please report this as a bug.");
        }
    }

    /** Moves all the bytes that can be moved now, and returns whether the message is back. */
    private boolean transfer(int size) throws IOException {
        int before;
        do {
            before = sent + received;
            if (sent < size) {
                sent += (int) socket.writer().write(buffer.address() + place + sent, size - sent);
            }
            int count = socket.reader().read(buffer.address() + ECHO_AT + received, size - received);
            if (count < 0) {
                throw new IOException("The connection has closed.");
            }
            received += count;
        } while (received < size && sent + received > before);
        return received == size;
    }

    private boolean await(TestLoop.Goal goal) throws IOException {
        boolean inTime = loop.runUntil(() -> failure != null || goal.isReached(), DEADLINE);
        if (failure != null) {
            socket.close(() -> {});
            throw failure;
        }
        return inTime;
    }

    @Override
    public void onFailed(IOException cause) {
        failure = cause;
    }

    // The waiting thread looks for itself after each turn.

    @Override
    public void onEstablished() {}

    @Override
    public void onPathChanged(Status status) {}

    @Override
    public void onReady() {}
}
