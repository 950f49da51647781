package io.nettysmc.engine.doctor;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.SmcServerSocket;
import io.nettysmc.engine.SmcSocket;
import io.nettysmc.engine.linux.DaemonThreads;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.linux.SocketOptions;
import io.nettysmc.engine.settings.Mode;
import io.nettysmc.engine.settings.SettingValues;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.Status;
import io.nettysmc.engine.status.StreamPath;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The listening end of a test, on a thread of its own. A connection's first byte says what it is for. The first that
 * asks for control begins the test, which ends with it. Only its host is served from then on.
 */
final class EchoServer implements AutoCloseable {
    /** Opens the control connection. Each further byte asks for a line on why the latest connection is on TCP. */
    static final byte CONTROL = 'c';

    /** Opens a connection whose further bytes are echoed. */
    static final byte ECHO = 'e';

    private static final int BACKLOG = 16;
    private static final int CHUNK = 256 * 1024;

    /** Completes with true when the test has ended. */
    final CompletableFuture<Boolean> ended = new CompletableFuture<>();

    private final TestLoop loop;
    private final SocketSettings settings;
    private final SmcServerSocket listener;
    private @Nullable CompletableFuture<Void> running;

    // These belong to the loop.
    private @Nullable InetAddress tester;
    private @Nullable SmcSocket latest;
    private boolean stopped;

    /** A {@code tester} that is known already needs no control connection. */
    EchoServer(SettingValues values, @Nullable InetAddress tester) throws IOException {
        InetSocket socket = Echoes.openSocket();
        socket.options().set(SocketOptions.SOL_SOCKET, SocketOptions.SO_REUSEADDR, 1);
        this.loop = new TestLoop(values);
        this.settings = loop.newSettings();
        this.listener = new SmcServerSocket(socket, settings);
        this.tester = tester;
    }

    static String describe(Refusal why) {
        return why.reason() + ": " + why.sentence();
    }

    /** Returns the address with its port. Null leaves the fabrics to the setting. */
    InetSocketAddress start(InetSocketAddress address, @Nullable Set<StreamPath> fabrics, Duration meeting)
            throws IOException {
        settings.mode = Mode.AUTO;
        settings.fabrics = fabrics != null ? fabrics : settings.fabrics;
        settings.upgradeThreshold = 0;
        settings.meetingTimeoutMillis = (int) meeting.toMillis();
        try {
            listener.listen(address, BACKLOG);
        } catch (IOException e) {
            throw new IOException(
                    "cannot listen on " + address + ": " + e.getMessage()
                            + ". It needs an address of this host, and a free port",
                    e);
        }
        listener.attach(loop.loop, this::accept);
        listener.setAccepting(true);
        running = CompletableFuture.runAsync(
                this::serve,
                task -> new DaemonThreads("smc-doctor").newThread(task).start());
        return requireNonNull(listener.localAddress());
    }

    private void serve() {
        try {
            loop.runUntil(() -> stopped, Duration.ofDays(1));
        } catch (IOException e) {
            ended.completeExceptionally(e);
        }
    }

    private void accept() {
        try {
            SmcSocket socket = listener.accept();
            if (socket != null) {
                Visitor visitor = new Visitor(socket);
                latest = visitor.host.equals(tester) ? socket : latest;
                loop.attach(socket, visitor);
                socket.wake();
            }
        } catch (IOException ignored) {
            // The other end reports it.
        }
    }

    /** Asks on the loop, since that tells the client first and notes the reason afterwards. */
    String askWhy() {
        return CompletableFuture.supplyAsync(this::whyOnTcp, loop).join();
    }

    /** Why the latest connection is on TCP, or the empty text. */
    private String whyOnTcp() {
        Refusal why = latest == null ? null : latest.info().status().refusal();
        return why == null ? "" : describe(why);
    }

    @Override
    public void close() {
        if (running != null) {
            loop.execute(() -> stopped = true);
            running.join();
        }
        listener.close();
        loop.close();
    }

    private final class Visitor implements SmcSocket.Listener {
        private final SmcSocket socket;
        private final InetAddress host;
        private final Memory chunk = Memory.allocate(CHUNK);
        private byte purpose;

        /** The part of the chunk that is yet to be sent. */
        private int from;

        private int to;

        Visitor(SmcSocket socket) throws IOException {
            this.socket = socket;
            this.host = requireNonNull(socket.info().remoteAddress()).getAddress();
        }

        @Override
        public void onReady() {
            try {
                long moved;
                do {
                    moved = from < to ? send() : receive();
                } while (moved > 0);
            } catch (IOException e) {
                onFailed(e);
            }
        }

        private long send() throws IOException {
            int count = (int) socket.writer().write(chunk.address() + from, to - from);
            from += count;
            return count;
        }

        private int receive() throws IOException {
            int count = socket.reader().read(chunk.address(), purpose == ECHO ? CHUNK : 1);
            if (count == 0) {
                return 0;
            }
            boolean first = purpose == 0;
            if (count < 0 || (first && !admit(chunk.buffer().get(0)))) {
                throw new IOException("The visitor has gone, or is not served");
            }
            from = 0;
            to = first ? 0 : count;
            if (purpose == CONTROL && !first) {
                byte[] line = (whyOnTcp() + '\n').getBytes(StandardCharsets.UTF_8);
                chunk.buffer().put(0, line);
                to = line.length;
            }
            return count;
        }

        private boolean admit(byte asked) {
            if (asked == CONTROL && tester == null) {
                tester = host;
                purpose = CONTROL;
            } else if (asked == ECHO && host.equals(tester)) {
                purpose = ECHO;
            }
            return purpose != 0;
        }

        /** The other end reports the cause. */
        @Override
        public void onFailed(IOException cause) {
            socket.close(chunk::unmap);
            if (purpose == CONTROL) {
                ended.complete(true);
            }
        }

        @Override
        public void onEstablished() {}

        @Override
        public void onPathChanged(Status status) {}
    }
}
