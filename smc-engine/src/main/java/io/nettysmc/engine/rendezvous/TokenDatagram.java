package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.status.Refusal;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The side channel's only datagram: all that its sender knows, so that losing or repeating one does no harm.
 * Big-endian. The version covers this, the records and the fabric's extensions; its place never changes.
 *
 * <pre>
 *  0  "NSMC"   4  version   5  flags: 1 = wants an answer   6  zero (2)   8  nonce (16)   24  echo (16)
 * 40  announcement (4)   44  acknowledged (4)   48  place (8)
 * </pre>
 *
 * @param nonce the sender's random number for this connection
 * @param echo the receiver's, or zero if the sender has not heard it
 * @param announcement counts the places that the sender has named; 0 if it has named none
 * @param acknowledged the receiver's latest announcement that the sender knows of
 * @param place the number of plain bytes after which the sender may put its token
 */
record TokenDatagram(boolean wantsAnswer, UUID nonce, UUID echo, int announcement, int acknowledged, long place) {
    static final int SIZE = 56;
    static final UUID UNKNOWN = new UUID(0, 0);

    private static final int MAGIC = 0x4E53_4D43;
    private static final byte VERSION = 1;

    void encode(ByteBuffer target) {
        target.putInt(MAGIC).put(VERSION).put((byte) (wantsAnswer ? 1 : 0)).putShort((short) 0);
        put(target, nonce);
        put(target, echo);
        target.putInt(announcement).putInt(acknowledged).putLong(place);
    }

    static void put(ByteBuffer target, UUID number) {
        target.putLong(number.getMostSignificantBits()).putLong(number.getLeastSignificantBits());
    }

    /** Returns null for a datagram that is not ours. */
    static @Nullable TokenDatagram decode(ByteBuffer source) throws Refusal {
        if (source.remaining() < 5 || source.getInt() != MAGIC) {
            return null;
        }
        int version = Byte.toUnsignedInt(source.get());
        if (version != VERSION) {
            throw Refusal.versionMismatch("the token exchange", version, VERSION);
        }
        if (source.remaining() != SIZE - 5) {
            return null;
        }
        boolean wantsAnswer = (source.get() & 1) != 0;
        source.getShort();
        UUID nonce = new UUID(source.getLong(), source.getLong());
        UUID echo = new UUID(source.getLong(), source.getLong());
        TokenDatagram datagram =
                new TokenDatagram(wantsAnswer, nonce, echo, source.getInt(), source.getInt(), source.getLong());
        return datagram.place < 0 || nonce.equals(UNKNOWN) ? null : datagram;
    }
}
