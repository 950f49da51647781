package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.stream.Connection;
import io.nettysmc.engine.stream.TcpOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Proves that the peer on the side channel is the peer on the TCP connection, and turns both directions of that to
 * records. Each end names a place in its stream; once the other has acknowledged it, a token derived from both nonces
 * goes there. Data is never held up for this: a place that has been passed is given up, and another is named.
 *
 * <p>It lasts as long as the connection, since an acknowledgement may be used long after the attempt that sent it.
 */
final class TokenExchange {
    private final Connection connection;
    private final TcpOutput output;
    private final boolean client;
    private final Function<byte[], TokenBoundary> boundaries;
    private final UUID nonce = Secrets.random();

    private UUID peerNonce = TokenDatagram.UNKNOWN;
    /** Null until the peer has echoed our nonce, which only someone who receives our datagrams can. */
    private @Nullable TokenBoundary boundary;

    private int acknowledged;

    private int announcement;
    private boolean placeAcknowledged;
    private long place;
    private long offsetAtAnnouncement;
    private long offsetAtTick;

    TokenExchange(Connection connection, boolean client, Function<byte[], TokenBoundary> boundaries) {
        this.connection = connection;
        this.output = connection.tcpOutput();
        this.client = client;
        this.boundaries = boundaries;
    }

    boolean isPeerHeard() {
        return boundary != null;
    }

    boolean isDone() {
        return output.carriesControl() && connection.tcpInput().isFramed();
    }

    TokenDatagram datagram(boolean wantsAnswer) {
        return new TokenDatagram(wantsAnswer, nonce, peerNonce, announcement, acknowledged, place);
    }

    /** Returns the answer, if one is due. */
    @Nullable
    TokenDatagram onDatagram(TokenDatagram datagram) throws IOException {
        if (boundary == null) {
            peerNonce = datagram.nonce();
        }
        if (!datagram.nonce().equals(peerNonce)) {
            return null;
        }
        int before = announcement;
        if (datagram.echo().equals(nonce)) {
            onPeerPlace(datagram);
            onOwnPlace(datagram.acknowledged());
        }
        // Until it has echoed our nonce, the peer has something to tell us too.
        boolean wantsAnswer = announcement != before || boundary == null;
        return wantsAnswer || datagram.wantsAnswer() ? datagram(wantsAnswer && !output.carriesControl()) : null;
    }

    private void onPeerPlace(TokenDatagram datagram) throws IOException {
        if (boundary == null) {
            connection.expectControl();
            boundary = boundaries.apply(token(!client));
            connection.tcpInput().expect(boundary);
        }
        if (datagram.announcement() > acknowledged) {
            // A place that we have read past is acknowledged like any other: the peer has passed it too.
            acknowledged = datagram.announcement();
            boundary.moveTo(datagram.place());
            connection.tcpInput().reconsider();
            connection.wake();
        }
    }

    private void onOwnPlace(int peerAcknowledged) {
        if (announcement == 0) {
            announce(0);
        } else if (peerAcknowledged == announcement && !placeAcknowledged) {
            if (output.plainOffset() > place) {
                announceBeyondMiss();
            } else {
                placeAcknowledged = true;
                output.placeMarker(token(client), place);
                connection.wake();
            }
        }
    }

    /** Returns what to repeat, now that nothing has been heard for a while, or null if the peer needs nothing. */
    @Nullable
    TokenDatagram onTick() {
        if (output.carriesControl()) {
            return null;
        }
        boolean still = output.plainOffset() == offsetAtTick;
        offsetAtTick = output.plainOffset();
        if (announcement > 0 && still && output.plainOffset() != place) {
            announce(0);
        }
        return datagram(true);
    }

    /** The stream is moving, so the next place lies twice as far ahead as it moved while we waited. */
    private void announceBeyondMiss() {
        announce(2 * (output.plainOffset() - offsetAtAnnouncement));
    }

    private void announce(long lead) {
        output.withdrawMarker();
        announcement++;
        placeAcknowledged = false;
        offsetAtAnnouncement = output.plainOffset();
        place = offsetAtAnnouncement + lead;
    }

    private byte[] token(boolean fromClient) {
        ByteBuffer seed = ByteBuffer.allocate(33).put((byte) (fromClient ? 1 : 0));
        TokenDatagram.put(seed, client ? nonce : peerNonce);
        TokenDatagram.put(seed, client ? peerNonce : nonce);
        return Arrays.copyOf(Secrets.sha256(seed.array()), TokenBoundary.TOKEN_SIZE);
    }
}
