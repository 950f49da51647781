package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.linux.SocketOptions;
import io.nettysmc.engine.loop.FdSelector;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.loop.Owner;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A UDP socket with the same four-tuple as the TCP connection, over which a {@link TokenExchange} talks. */
final class UdpSideChannel {
    /** A peer that has not answered is probably plain TCP, and is sent five datagrams at most. */
    private static final long FIRST_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private static final int BACKOFF = 4;
    private static final long STEADY_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final int MAX_PER_EVENT = 16;

    /** Hears of progress. */
    interface Listener {
        Owner owner();

        void onPeerHeard() throws IOException;

        void onFailure(IOException cause);
    }

    private final Loop loop;
    private final TokenExchange exchange;
    private final Listener listener;
    private final InetSocket socket;
    private final FdSelector.Watch watch;

    /** One byte more than is valid, so that a longer datagram shows. */
    private final byte[] received = new byte[TokenDatagram.SIZE + 1];

    private final LoopTimer timer;

    private long interval = FIRST_INTERVAL_NANOS;
    private boolean repeatsSteadily;

    /** Listens on a new UDP socket, which it takes over unless it throws. */
    UdpSideChannel(Loop loop, InetSocket socket, Endpoints ends, TokenExchange exchange, Listener listener)
            throws IOException {
        this.loop = loop;
        this.exchange = exchange;
        this.listener = listener;

        this.socket = socket;
        this.timer = new LoopTimer(listener.owner(), this::onTick);
        bind(ends);
        socket.connect(ends.remote());
        // Between bind and connect it may have taken datagrams of the port's other connections.
        int dropped = 0;
        while (dropped < MAX_PER_EVENT && receive() > 0) {
            dropped++;
        }
        watch = loop.watch(socket.fd(), FdSelector.READABLE, listener.owner(), events -> onReadable());
    }

    /** SO_REUSEPORT lets a server's connections share the port, and fails if any other user or service holds it. */
    private void bind(Endpoints ends) throws IOException {
        socket.options().set(SocketOptions.SOL_SOCKET, SocketOptions.SO_REUSEPORT, 1);
        try {
            socket.bind(ends.local());
        } catch (IOException e) {
            String cause = ErrnoException.is(e, ErrnoException.EADDRINUSE)
                    ? "has another owner"
                    : "cannot be bound (" + e.getMessage() + ')';
            throw new Refusal(
                    Reason.NO_FABRIC,
                    "The UDP port with the connection's port number " + cause + ", so the ends cannot meet.");
        }
    }

    /** Starts calling the peer: rarely, unless it has answered or {@code required} says that it must. */
    void call(boolean required) {
        repeatsSteadily = required;
        onTick();
    }

    private void onTick() {
        send(exchange.onTick());
        if (repeatsSteadily || exchange.isPeerHeard()) {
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
                TokenDatagram datagram = length > 0 ? TokenDatagram.decode(ByteBuffer.wrap(received, 0, length)) : null;
                if (datagram != null) {
                    onDatagram(datagram);
                }
            }
        } catch (IOException e) {
            send(exchange.datagram(false)); // So that a peer of another version learns ours.
            listener.onFailure(e);
        }
    }

    private void onDatagram(TokenDatagram datagram) throws IOException {
        send(exchange.onDatagram(datagram));
        if (!repeatsSteadily && exchange.isPeerHeard()) {
            repeatsSteadily = true;
            loop.schedule(timer, STEADY_INTERVAL_NANOS);
        }
        if (exchange.isPeerHeard()) {
            listener.onPeerHeard();
        }
    }

    /** Returns 0 if nothing waits, and less for an empty datagram or the ICMP answer of a host where nobody listens. */
    private int receive() {
        try {
            return socket.receive(received);
        } catch (IOException e) {
            return -1;
        }
    }

    private void send(@Nullable TokenDatagram datagram) {
        if (datagram != null) {
            ByteBuffer bytes = ByteBuffer.allocate(TokenDatagram.SIZE);
            datagram.encode(bytes);
            try {
                socket.send(bytes.array());
            } catch (IOException ignored) {
                // It is as good as lost, and is repeated.
            }
        }
    }

    void close() {
        timer.cancel();
        watch.cancel();
        socket.close();
    }
}
