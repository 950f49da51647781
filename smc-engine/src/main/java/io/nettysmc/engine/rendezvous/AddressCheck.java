package io.nettysmc.engine.rendezvous;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.linux.TcpSockets;
import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Holds back a server's first answer in the shared directory, until the client knows that no other client can be meant.
 * Linux derives the offset of a {@link Syn}'s timestamp from the two IP addresses, so it does not tell apart these:
 *
 * <ul>
 *   <li>A container on another network with the same addresses. So the server also sends its answer by UDP, to the
 *       client's address and port, and it must arrive here.
 *   <li>Two connections from one port to two ports of a service address. So if the ends disagree on the server's
 *       address, the client's port must have no other connection.
 * </ul>
 */
final class AddressCheck implements SideChannel.Receiver {
    /** The datagram is sent before the answer, and on one host it is seldom later than that. */
    private static final long DATAGRAM_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final int MAX_PER_LOOK = 16;
    private static final Refusal PORT_TAKEN = new Refusal(
            Reason.PEER_UNPROVEN,
            "The UDP port with the client's port number has another owner, so the server cannot check the client's"
                    + " address. A new connection gets another port.");
    private static final Refusal NO_DATAGRAM = new Refusal(
            Reason.PEER_UNPROVEN,
            "The server's datagram did not reach the client's address. Either another container has that address"
                    + " too, or a firewall drops it: let the server send UDP to its clients' ports.");
    private static final Refusal PORT_LENT = new Refusal(
            Reason.PEER_UNPROVEN,
            "The server is behind a service address, and the kernel does not confirm that this is the only connection"
                    + " from the client's port. It may have lent the port twice, or lack tcp_diag.");

    private enum State {
        AWAITING_ANSWER,
        AWAITING_DATAGRAM,
        SCANNING,
        PASSED
    }

    private final Endpoints ends;
    private final Steps steps;
    private final SideChannel.Receiver next;
    private final LoopTimer timer;
    private @Nullable InetSocket socket;
    private State state = State.AWAITING_ANSWER;
    private @Nullable MeetingMessage answer;

    /** The client's side. */
    AddressCheck(Endpoints ends, Steps steps, SideChannel.Receiver next) {
        this.ends = ends;
        this.steps = steps;
        this.next = next;
        this.timer = steps.newTimer(this::onLate);
    }

    /** It precedes the client's first message. */
    void listen() throws IOException {
        socket = open(ends);
        try {
            socket.bind(ends.local());
        } catch (ErrnoException e) {
            throw e.errno() == ErrnoException.EADDRINUSE ? PORT_TAKEN : e;
        }
    }

    /** The server's side. */
    static void send(Endpoints ends, MeetingMessage answer) throws IOException {
        InetSocket socket = open(ends);
        try {
            socket.bind(new InetSocketAddress(ends.local().getAddress(), 0));
            socket.connect(ends.remote());
            socket.send(answer.encode());
        } catch (ErrnoException ignored) {
            // A firewall has refused it, which the client reports as it does a loss.
        } finally {
            socket.close();
        }
    }

    private static InetSocket open(Endpoints ends) throws IOException {
        return InetSocket.openUdp(ends.local().getAddress() instanceof Inet6Address);
    }

    @Override
    public void onMessage(MeetingMessage message, List<Integer> fds) throws IOException {
        if (state == State.PASSED || !message.tokens().hasEcho()) {
            next.onMessage(message, fds);
        } else if (state == State.AWAITING_ANSWER) {
            answer = message;
            state = State.AWAITING_DATAGRAM;
            steps.schedule(timer, DATAGRAM_NANOS);
            steps.whenReadable(requireNonNull(socket).fd(), this::receive);
        } else {
            throw Refusal.violation("a message of the meeting came out of turn");
        }
    }

    private void receive() throws IOException {
        byte[] expected = requireNonNull(answer).encode();
        byte[] received = new byte[expected.length];
        int length;
        for (int i = 0; i < MAX_PER_LOOK && (length = requireNonNull(socket).receive(received)) != 0; i++) {
            if (state == State.AWAITING_DATAGRAM && length == expected.length && Arrays.equals(received, expected)) {
                onDatagram(answer.tokens());
                return;
            }
        }
    }

    private void onLate() throws IOException {
        receive();
        if (state == State.AWAITING_DATAGRAM) {
            throw NO_DATAGRAM;
        }
    }

    private void onDatagram(TokenState server) throws IOException {
        timer.cancel();
        if (server.server() == ends.serverChecksum()) {
            pass();
            return;
        }
        state = State.SCANNING;
        steps.offLoop(() -> {
            if (!TcpSockets.hasOneConnection(ends.local())) {
                throw PORT_LENT;
            }
            return this::pass;
        });
    }

    private void pass() throws IOException {
        state = State.PASSED;
        next.onMessage(requireNonNull(answer), new ArrayList<>());
    }

    void close() {
        if (socket != null) {
            socket.close();
        }
    }
}
