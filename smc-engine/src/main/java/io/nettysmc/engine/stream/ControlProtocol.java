package io.nettysmc.engine.stream;

import io.nettysmc.engine.status.Refusal;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A fabric's or a rendezvous's own messages, which travel between the records of the TCP stream. The stream only
 * carries them.
 */
public interface ControlProtocol {
    /** The length of the message that begins with {@code header}, which is at least {@link Records#HEADER_SIZE}. */
    int lengthOf(ByteBuffer header) throws Refusal;

    /** A whole message has come. It is never called from a read or write, and runs no handlers. */
    void onMessage(ByteBuffer message);

    /** The message that tells the peer that the rings have failed, when the output stood at {@code offset}, if any. */
    default byte @Nullable [] ringsFailed(long offset) {
        return null;
    }
}
