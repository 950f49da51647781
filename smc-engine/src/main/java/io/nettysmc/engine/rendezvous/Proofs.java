package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.stream.ControlProtocol;
import io.nettysmc.engine.stream.Records;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The record with which an end vouches for one {@link Meeting} on the TCP stream, where no stranger can write: its
 * type, and 15 bytes of a hash. The hash covers both nonces, the socket's file and who listened at it. So a stranger
 * who relays between the ends, and thus meets each at a socket of its own, can make neither accept the other's.
 */
final class Proofs implements ControlProtocol {
    private static final byte TYPE = 5;

    /** The peer's latest. It may be for an earlier meeting. */
    private final byte[] received = new byte[Records.HEADER_SIZE];

    /** The record that the sender of {@code from} writes. */
    static byte[] of(MeetingMessage.Hello from, MeetingMessage.Hello to, boolean clientListened) {
        byte[] hash = Secrets.sha256(from.encode(), to.encode(), new byte[] {(byte) (clientListened ? 1 : 0)});
        byte[] record = Arrays.copyOf(hash, Records.HEADER_SIZE);
        record[0] = TYPE;
        return record;
    }

    boolean hasReceived(byte[] record) {
        return Arrays.equals(received, record);
    }

    @Override
    public int lengthOf(ByteBuffer header) throws Refusal {
        if (Records.type(header) != TYPE) {
            throw Records.unknownType();
        }
        return Records.HEADER_SIZE;
    }

    @Override
    public void onMessage(ByteBuffer message) {
        message.get(received);
    }
}
