package io.nettysmc.engine.rdma;

import io.netty.channel.epoll.LinuxSocket;
import io.netty.channel.unix.Socket;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.Selector;
import io.nettysmc.engine.loop.Timer;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.upgrade.Endpoints;
import io.nettysmc.engine.upgrade.Rollback;
import java.io.IOException;
import java.net.Inet6Address;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A UDP socket with the same four-tuple as the TCP connection, over which a {@link TokenExchange} talks. */
final class SideChannel {
    /** A peer that has not answered is probably plain TCP, and is sent five datagrams at most. */
    private static final long FIRST_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private static final int BACKOFF = 4;
    private static final long STEADY_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final int MAX_PER_EVENT = 16;

    /** Hears of progress. */
    interface Listener {
        void onPeerHeard() throws IOException;

        void onFailure(IOException cause);
    }

    private final Loop loop;
    private final TokenExchange exchange;
    private final Listener listener;
    private final Socket socket;
    private final Selector.Watch watch;
    private final ByteBuffer datagram;
    private final Timer timer = new Timer(this::onTick);

    private long interval = FIRST_INTERVAL_NANOS;
    private boolean insistent;

    /** Opens the socket, and listens. */
    SideChannel(Loop loop, Endpoints ends, TokenExchange exchange, ByteBuffer scratch, Listener listener)
            throws IOException {
        this.loop = loop;
        this.exchange = exchange;
        this.listener = listener;
        this.datagram = scratch;
        try (Rollback rollback = new Rollback()) {
            socket = rollback.hold(open(ends), SideChannel::close);
            bind(ends);
            socket.connect(ends.remote());
            // Between bind and connect it may have taken datagrams of the port's other connections.
            int dropped = 0;
            while (dropped < MAX_PER_EVENT && receive() > 0) {
                dropped++;
            }
            watch = loop.selector().watch(socket.intValue(), Selector.READABLE, events -> onReadable());
            rollback.commit();
        }
    }

    private static Socket open(Endpoints ends) throws IOException {
        try {
            return LinuxSocket.newSocketDgram(ends.local().getAddress() instanceof Inet6Address);
        } catch (RuntimeException e) {
            throw new IOException(e.getMessage(), e); // Netty's way of saying that descriptors have run out.
        }
    }

    /** SO_REUSEPORT lets a server's connections share the port, and fails if any other user or service holds it. */
    private void bind(Endpoints ends) throws IOException {
        socket.setReusePort(true);
        try {
            socket.bind(ends.local());
        } catch (IOException e) {
            throw new Refusal(
                    Reason.NO_FABRIC,
                    "The UDP port with the connection's port number has another owner, so the ends cannot meet.");
        }
    }

    /** Starts calling the peer: rarely, unless it has answered or {@code required} says that it must. */
    void call(boolean required) {
        insistent = required;
        onTick();
    }

    private void onTick() {
        send(exchange.onTick());
        if (insistent || exchange.isPeerHeard()) {
            loop.schedule(timer, STEADY_INTERVAL_NANOS);
        } else {
            loop.schedule(timer, interval);
            interval *= BACKOFF;
        }
    }

    private void onReadable() {
        try {
            int length;
            for (int i = 0; i < MAX_PER_EVENT && socket.isOpen() && (length = receive()) != 0; i++) {
                Greeting greeting = length > 0 ? Greeting.decode(datagram.limit(length)) : null;
                if (greeting != null) {
                    onGreeting(greeting);
                }
            }
        } catch (IOException e) {
            send(exchange.greeting(false)); // So that a peer of another version learns ours.
            listener.onFailure(e);
        }
    }

    private void onGreeting(Greeting greeting) throws IOException {
        send(exchange.onGreeting(greeting));
        if (!insistent && exchange.isPeerHeard()) {
            insistent = true;
            loop.schedule(timer, STEADY_INTERVAL_NANOS);
        }
        if (exchange.isPeerHeard()) {
            listener.onPeerHeard();
        }
    }

    /** Returns 0 if nothing waits, and less for an empty datagram or the ICMP answer of a host where nobody listens. */
    private int receive() {
        try {
            return socket.recv(datagram.clear(), 0, datagram.capacity());
        } catch (IOException e) {
            return -1;
        }
    }

    private void send(@Nullable Greeting greeting) {
        if (greeting != null) {
            greeting.encode(datagram.clear());
            try {
                socket.send(datagram, 0, Greeting.SIZE);
            } catch (IOException ignored) {
                // It is as good as lost, and is repeated.
            }
        }
    }

    void close() {
        timer.cancel();
        watch.cancel();
        close(socket);
    }

    private static void close(Socket socket) {
        try {
            socket.close();
        } catch (IOException ignored) {
            // Nothing was waiting to be sent.
        }
    }
}
