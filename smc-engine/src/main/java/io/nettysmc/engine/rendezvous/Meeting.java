package io.nettysmc.engine.rendezvous;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.linux.SocketFile;
import io.nettysmc.engine.linux.TcpInfo;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.loop.FdSelector;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.loop.Owner;
import io.nettysmc.engine.rendezvous.MeetingMessage.Counts;
import io.nettysmc.engine.rendezvous.MeetingMessage.Done;
import io.nettysmc.engine.rendezvous.MeetingMessage.Hello;
import io.nettysmc.engine.rendezvous.MeetingMessage.Token;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.stream.Connection;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether the process at the other end of a socket in the shared directory holds the other end of the TCP
 * connection. Nothing is written to that until both ends have passed the {@link Matching}.
 *
 * <pre>
 *  client                                   server
 *  Hello                 &lt;-----------&gt;      Hello                 GREETING
 *  Counts                ------------&gt;                            COMPARING
 *                        &lt;------------      datagram, Counts      CONFIRMING
 *  Token ...             &lt;-----------&gt;      Token ...             EXCHANGING_TOKENS
 *  proof, by TCP         &lt;-----------&gt;      proof, by TCP         AWAITING_PROOF
 *  Done                  &lt;-----------&gt;      Done                  AWAITING_DONE
 * </pre>
 */
final class Meeting {
    /** The datagram was sent before the server's Counts, and on one host it is seldom later than they are. */
    private static final long DATAGRAM_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private static final Refusal LEFT_UNMATCHED = new Refusal(
            Reason.PEER_UNPROVEN,
            "The end that was met in the shared directory could not match its connection with this one. Its log gives"
                    + " the cause.");

    private enum State {
        GREETING,
        COMPARING,
        /** The client waits for the datagram, and the server for the first Token, which says that it came. */
        CONFIRMING,
        EXCHANGING_TOKENS,
        AWAITING_PROOF,
        AWAITING_DONE,
        ENDED
    }

    /** Hears the outcome. */
    interface Listener {
        Owner owner();

        void onMatched() throws Refusal;

        /** It takes the socket over, unless it throws. */
        void onProven(UnixSocket socket) throws IOException;

        /** It was not the peer, who may still come. */
        void onMismatch(@Nullable Refusal why);

        void onFailure(IOException cause);
    }

    /** What all meetings of one connection share. */
    record Subject(Connection connection, Endpoints ends, Tokens tokens, Proofs proofs, Listener listener) {}

    private final Subject subject;
    private final Listener listener;
    private final Loop loop;
    private final boolean client;
    private final boolean clientListened;
    private final Hello own;
    private final LoopTimer timer;
    private State state = State.GREETING;

    /** Null before the start, and once the listener has it. */
    private @Nullable UnixSocket socket;

    /** Null from the peer's Done on, since its further messages are not for this class. */
    private FdSelector.@Nullable Watch watch;

    private @Nullable Hello peer;
    private @Nullable AddressCheck addressCheck;
    private FdSelector.@Nullable Watch addressWatch;

    Meeting(Subject subject, Loop loop, SocketFile.Id file, boolean listened) {
        this.subject = subject;
        this.listener = subject.listener;
        this.loop = loop;
        this.client = subject.ends.client();
        this.clientListened = client == listened;
        long server = Secrets.digest(UnixRendezvous.part(subject.ends.serverAddress()));
        this.own = new Hello(client, Secrets.random(), file, server);
        this.timer = new LoopTimer(listener.owner(), () -> attempt(this::onTimer));
    }

    /** Takes over {@code met}, also if it throws. */
    void start(UnixSocket met) throws IOException {
        socket = met;
        watch = loop.watch(met.fd(), FdSelector.READABLE, listener.owner(), events -> attempt(this::onReadable));
        loop.schedule(timer, TimeUnit.MILLISECONDS.toNanos(subject.connection.settings().meetingTimeoutMillis));
        send(own);
    }

    private interface Step {
        void run() throws IOException;
    }

    private void attempt(Step step) {
        try {
            step.run();
        } catch (IOException e) {
            listener.onFailure(e);
        }
    }

    private void send(MeetingMessage message) throws IOException {
        requireNonNull(socket).send(message.encode());
    }

    private void onReadable() throws IOException {
        byte[] bytes = new byte[MeetingMessage.MAX_SIZE];
        int length = requireNonNull(socket).receive(bytes);
        if (length == UnixSocket.HAD_DESCRIPTORS) {
            throw Refusal.violation("it passed a descriptor before it was proven");
        }
        if (length > 0) {
            onMessage(MeetingMessage.decode(ByteBuffer.wrap(bytes, 0, length)));
        } else if (length == UnixSocket.END && isMatched()) {
            throw Refusal.brokenOff();
        } else if (length == UnixSocket.END) {
            listener.onMismatch(state == State.GREETING ? null : LEFT_UNMATCHED);
        }
    }

    private boolean isMatched() {
        return state != State.GREETING && state != State.COMPARING && state != State.CONFIRMING;
    }

    private void onMessage(MeetingMessage message) throws IOException {
        if (message instanceof Hello hello && state == State.GREETING) {
            onHello(hello);
        } else if (message instanceof Counts counts && state == State.COMPARING) {
            onCounts(counts.tcp());
        } else if (message instanceof Token token && (isMatched() || (state == State.CONFIRMING && !client))) {
            onToken(token.datagram());
        } else if (message instanceof Done && isMatched()) {
            stopReading();
            advance();
        } else {
            throw Refusal.violation("a message in the shared directory came out of turn");
        }
    }

    private void onHello(Hello hello) throws IOException {
        if (!Matching.areOpposite(own, hello)) {
            listener.onMismatch(Matching.OTHER_CONNECTION);
            return;
        }
        peer = hello;
        state = State.COMPARING;
        if (client) {
            Matching.checkPort(subject.ends, own, hello);
            addressCheck = AddressCheck.expect(subject.ends, Matching.datagram(own, hello));
            send(new Counts(Matching.countsOf(subject.connection)));
        }
    }

    /** The server's counts are taken between two of the client's, and so must lie between them. */
    private void onCounts(TcpInfo earlier) throws IOException {
        TcpInfo counts = Matching.countsOf(subject.connection);
        if (!counts.canFollow(earlier)) {
            listener.onMismatch(Matching.OTHER_CONNECTION);
            return;
        }
        state = State.CONFIRMING;
        if (client) {
            loop.schedule(timer, DATAGRAM_NANOS);
            addressWatch = loop.watch(
                    requireNonNull(addressCheck).fd(),
                    FdSelector.READABLE,
                    listener.owner(),
                    events -> attempt(this::lookForDatagram));
        } else {
            AddressCheck.send(subject.ends, Matching.datagram(requireNonNull(peer), own));
            send(new Counts(counts));
        }
    }

    private void lookForDatagram() throws IOException {
        if (requireNonNull(addressCheck).receive()) {
            endAddressCheck();
            onMatched();
            send(new Token(subject.tokens.exchange().datagram(true)));
            advance();
        }
    }

    private void onMatched() throws Refusal {
        state = State.EXCHANGING_TOKENS;
        loop.schedule(timer, TICK_NANOS);
        listener.onMatched();
    }

    private void onToken(TokenDatagram datagram) throws IOException {
        if (state == State.CONFIRMING) {
            onMatched();
        }
        if (state != State.AWAITING_DONE) {
            tell(subject.tokens.exchange().onDatagram(datagram));
            advance();
        }
    }

    private void tell(@Nullable TokenDatagram datagram) throws IOException {
        if (datagram != null) {
            send(new Token(datagram));
        }
    }

    private void onTimer() throws IOException {
        if (state == State.EXCHANGING_TOKENS) {
            loop.schedule(timer, TICK_NANOS);
            tell(subject.tokens.exchange().onTick());
        } else if (state == State.CONFIRMING && client) {
            lookForDatagram();
            if (state == State.CONFIRMING) {
                listener.onMismatch(Matching.NO_DATAGRAM);
            }
        } else if (!isMatched()) {
            listener.onMismatch(null);
        }
    }

    /** Goes as far as the TCP stream allows. */
    void advance() throws IOException {
        Connection connection = subject.connection;
        if (state == State.EXCHANGING_TOKENS && connection.tcpOutput().carriesControl()) {
            state = State.AWAITING_PROOF;
            connection.tcpOutput().sendControl(Proofs.of(own, requireNonNull(peer), clientListened));
            connection.wake();
        }
        if (state == State.AWAITING_PROOF
                && subject.proofs.hasReceived(Proofs.of(requireNonNull(peer), own, clientListened))) {
            state = State.AWAITING_DONE;
            send(new Done());
        }
        if (state == State.AWAITING_DONE && watch == null) {
            UnixSocket proven = requireNonNull(socket);
            try (Rollback rollback = new Rollback()) {
                rollback.hold(proven, UnixSocket::close);
                socket = null;
                close();
                listener.onProven(proven);
                rollback.commit();
            }
        }
    }

    private void stopReading() {
        if (watch != null) {
            watch.cancel();
            watch = null;
        }
    }

    private void endAddressCheck() {
        if (addressWatch != null) {
            addressWatch.cancel();
            addressWatch = null;
        }
        if (addressCheck != null) {
            addressCheck.close();
            addressCheck = null;
        }
    }

    void close() {
        state = State.ENDED;
        timer.cancel();
        stopReading();
        endAddressCheck();
        if (socket != null) {
            socket.close();
        }
    }
}
