package io.nettysmc.engine.rdma;

import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.stream.ControlProtocol;
import io.nettysmc.engine.stream.Records;
import io.nettysmc.engine.wire.Clc;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/**
 * The fabric's messages on the TCP stream. A CLC message travels bare, so that Wireshark decodes it: its first byte
 * serves as the record's type, and it states its own length in bytes 5 and 6.
 */
public record ClcRecords(Consumer<ByteBuffer> onClc, Runnable onLinkLost) implements ControlProtocol {
    /** A record with no payload: the sender has lost the link beneath the rings. */
    public static final byte LINK_LOST = 4;

    private static final byte CLC = (byte) 0xE2;
    private static final int CLC_LENGTH_AT = 5;

    @Override
    public int lengthOf(ByteBuffer header) throws Refusal {
        if (Records.type(header) == LINK_LOST) {
            return Records.HEADER_SIZE;
        }
        if (Records.type(header) != CLC) {
            throw Records.unknownType();
        }
        int length = Short.toUnsignedInt(header.getShort(CLC_LENGTH_AT));
        if (length <= Records.HEADER_SIZE || length > Clc.MAX_LENGTH) {
            throw Refusal.violation("a CLC message has an impossible length");
        }
        return length;
    }

    @Override
    public void onMessage(ByteBuffer message) {
        if (Records.type(message) == LINK_LOST) {
            onLinkLost.run();
        } else {
            onClc.accept(message);
        }
    }

    @Override
    public byte[] ringsFailed(long offset) {
        return Records.bare(LINK_LOST, offset);
    }
}
