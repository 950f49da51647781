package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.status.Refusal;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;

/**
 * How far one end has come with a {@link TokenProof}. Big-endian.
 *
 * <pre>
 *  0  nonce (16)   16  echo (16)   32  tag (16)   48  answer (16)   64  server (8)   72  SYN's timestamp (4)
 * 76  announcement (4)   80  acknowledged (4)   84  place (8)
 * </pre>
 *
 * @param nonce the sender's random number for this meeting, or over UDP for this connection
 * @param echo the receiver's, or zero. A client echoes only a server that it has matched
 * @param tag the bytes with which the receiver must begin its token
 * @param answer shows that the sender has taken the receiver's token, or is zero
 * @param server the checksum of the server's address, as the sender sees it
 * @param synTimestamp from a server, the timestamp of the client's SYN
 * @param announcement counts the places that the sender has named; 0 if it has named none
 * @param acknowledged the receiver's latest announcement that the sender knows of
 * @param place the number of plain bytes after which the sender may put its token
 */
record TokenState(
        UUID nonce,
        UUID echo,
        UUID tag,
        UUID answer,
        long server,
        int synTimestamp,
        int announcement,
        int acknowledged,
        long place) {
    static final int SIZE = 92;
    static final UUID ZERO = new UUID(0, 0);
    static final TokenState NONE = new TokenState(ZERO, ZERO, ZERO, ZERO, 0, 0, 0, 0, 0);

    void encode(ByteBuffer target) {
        for (UUID number : List.of(nonce, echo, tag, answer)) {
            Secrets.put(target, number);
        }
        target.putLong(server).putInt(synTimestamp);
        target.putInt(announcement).putInt(acknowledged).putLong(place);
    }

    static TokenState decode(ByteBuffer source) throws Refusal {
        TokenState state = new TokenState(
                Secrets.get(source),
                Secrets.get(source),
                Secrets.get(source),
                Secrets.get(source),
                source.getLong(),
                source.getInt(),
                source.getInt(),
                source.getInt(),
                source.getLong());
        if (state.place < 0) {
            throw Refusal.violation("a message of the meeting names an impossible place");
        }
        return state;
    }

    boolean hasEcho() {
        return !echo.equals(ZERO);
    }
}
