package io.nettysmc.engine.rendezvous;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.stream.Connection;
import io.nettysmc.engine.stream.TcpOutput;
import java.io.IOException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Passes one connection's tokens, which turn its directions to records. A token is the reader's tag and the writer's
 * secret. The writer names a place in its stream, and puts the token there once the reader has acknowledged that. Data
 * is never held up for this: a place that has been passed is given up, and another is named.
 *
 * <p>It lasts as long as the connection, on whichever loop, since an acknowledgement may be used long after the meeting
 * that sent it.
 */
final class TokenExchange {
    private static final Refusal HALF_CLOSED =
            new Refusal(Reason.PEER_CLOSED, "The connection was half closed before its ends had proven each other.");

    private final Connection connection;
    private final TcpOutput output;
    private final LoopTimer holdTimer;
    private @Nullable Loop loop;
    private UUID tag = TokenState.ZERO;
    private UUID secret = TokenState.ZERO;
    /** Null until a meeting has matched. */
    private @Nullable TokenBoundary boundary;

    private int acknowledged;
    private int announcement;
    private boolean placeAcknowledged;
    private long place;
    private long offsetAtAnnouncement;
    private long offsetAtTick;

    TokenExchange(Connection connection) {
        this.connection = connection;
        this.output = connection.tcpPath().output();
        this.holdTimer = new LoopTimer(connection.tcpPath().scope(), this::lookAgain);
    }

    void moveTo(@Nullable Loop target) {
        loop = target;
        holdTimer.cancel();
        if (target != null && boundary != null) {
            connection.tcpPath().input().reconsider(); // Sets the hold's timer again, if there was one.
        }
    }

    /** Chooses the random numbers, unless it has. Most connections never meet anybody, and need none. */
    void prepare() throws IOException {
        if (tag.equals(TokenState.ZERO)) {
            secret = Secrets.random();
            tag = Secrets.random();
        }
    }

    /** The ends have matched, and from now on either may write its token. */
    void begin() throws IOException {
        if (output.isFinished() || connection.tcpPath().input().isEnding()) {
            throw HALF_CLOSED;
        }
        if (boundary == null) {
            connection.tcpPath().input().expectControl();
            boundary = new TokenBoundary(tag, System::nanoTime, this::hold, connection::wake);
            connection.tcpPath().input().expect(boundary);
        }
    }

    private void hold(long nanos) {
        if (loop != null) {
            loop.schedule(holdTimer, nanos);
        }
    }

    private void lookAgain() {
        connection.tcpPath().input().reconsider();
        connection.wake();
    }

    /** Acknowledges the peer's place. One that we have read past is like any other: the peer has passed it too. */
    void onPeerPlace(int peerAnnouncement, long peerPlace) {
        if (peerAnnouncement > acknowledged) {
            acknowledged = peerAnnouncement;
            requireNonNull(boundary).moveTo(peerPlace);
            lookAgain();
        }
    }

    /** Names the first place, or after a tick a nearer one, if the stream has stopped short of the last. */
    void offerPlace(boolean tick) {
        long offset = output.plainOffset();
        boolean stalled = tick && offset == offsetAtTick && offset != place;
        if (!output.carriesControl() && (announcement == 0 || stalled)) {
            announce(0);
        }
        if (tick) {
            offsetAtTick = offset;
        }
    }

    void onAcknowledged(int peerAcknowledged, UUID peerTag) {
        if (announcement == 0 || peerAcknowledged != announcement || placeAcknowledged) {
            return;
        }
        if (output.plainOffset() > place) {
            // The stream is moving, so the next place lies twice as far ahead as it moved while we waited.
            announce(2 * (output.plainOffset() - offsetAtAnnouncement));
        } else {
            placeAcknowledged = true;
            output.placeMarker(TokenBoundary.token(peerTag, secret), place);
            connection.wake();
        }
    }

    private void announce(long lead) {
        output.withdrawMarker();
        announcement++;
        placeAcknowledged = false;
        offsetAtAnnouncement = output.plainOffset();
        place = offsetAtAnnouncement + lead;
    }

    /** The secret of the peer's token, once that has been taken from the stream. */
    @Nullable
    UUID peerSecret() {
        return boundary == null ? null : boundary.secret();
    }

    int fd() {
        return connection.tcpPath().socket().fd();
    }

    UUID tag() {
        return tag;
    }

    UUID secret() {
        return secret;
    }

    int announcement() {
        return announcement;
    }

    int acknowledged() {
        return acknowledged;
    }

    long place() {
        return place;
    }
}
