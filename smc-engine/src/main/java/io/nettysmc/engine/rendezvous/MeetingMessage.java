package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.nio.ByteBuffer;

/**
 * The one message of every side channel: all that its sender knows, so that losing or repeating one does no harm.
 * Big-endian.
 *
 * <pre>
 *  0  version   1  "SMC"   4  flags: 1 = from the client, 2 = wants an answer, 4 = done   5  zero (3)
 *  8  {@link TokenState}, which is zero in one network namespace
 * </pre>
 *
 * @param done the sender has accepted the receiver's proof, and has given its own
 */
record MeetingMessage(boolean client, boolean wantsAnswer, boolean done, TokenState tokens) {
    /**
     * The version of all that two ends exchange: these messages, the handshakes, the records and the shared layouts.
     * The first four bytes keep their meaning in every version.
     */
    static final byte VERSION = 4;

    static final int SIZE = 8 + TokenState.SIZE;

    private static final int MAGIC = 0x53_4D43;
    private static final int MAGIC_MASK = 0xFF_FFFF;
    private static final int CLIENT = 1;
    private static final int WANTS_ANSWER = 2;
    private static final int DONE = 4;

    byte[] encode() {
        int flags = (client ? CLIENT : 0) | (wantsAnswer ? WANTS_ANSWER : 0) | (done ? DONE : 0);
        ByteBuffer bytes =
                ByteBuffer.allocate(SIZE).putInt(VERSION << 24 | MAGIC).putInt(flags << 24);
        tokens.encode(bytes);
        return bytes.array();
    }

    /** Whether {@code bytes} are a message of some version, and not another protocol's. */
    static boolean isOurs(ByteBuffer bytes) {
        return bytes.remaining() >= Integer.BYTES && (bytes.getInt(0) & MAGIC_MASK) == MAGIC;
    }

    static MeetingMessage decode(ByteBuffer bytes) throws Refusal {
        if (bytes.get(0) != VERSION) {
            throw new Refusal(
                    Reason.VERSION_MISMATCH,
                    "The peer does not speak version " + VERSION + " of the protocol, as this end does. Use the same"
                            + " release on both.");
        }
        if (bytes.remaining() != SIZE || !isOurs(bytes)) {
            throw Refusal.violation("a message of the meeting is malformed");
        }
        int flags = bytes.get(Integer.BYTES);
        return new MeetingMessage(
                (flags & CLIENT) != 0,
                (flags & WANTS_ANSWER) != 0,
                (flags & DONE) != 0,
                TokenState.decode(bytes.position(SIZE - TokenState.SIZE)));
    }
}
