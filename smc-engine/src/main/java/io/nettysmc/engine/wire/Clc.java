package io.nettysmc.engine.wire;

import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;

/**
 * A handshake message: the client's Proposal, the server's Accept and the client's Confirm, or a Decline in the place
 * of any. In the first three, {@code peerId} names the sender's event loop, and must differ across restarts. Their
 * {@code extensions} are eight flags in a byte that Linux reserves and sends as zero.
 */
public sealed interface Clc {
    /** The length of the longest message that is accepted. */
    int MAX_LENGTH = 1024;

    /** Reads the message that fills the rest of {@code bytes}, or throws a {@link Refusal}. */
    static Clc decode(ByteBuffer bytes) throws IOException {
        return ClcCodec.decode(bytes.slice());
    }

    default byte[] encode() {
        return ClcCodec.encode(this);
    }

    /** An offer of SMC-R version 2. Linux sends a zero peer ID and MAC unless it offers version 1 too. */
    record Proposal(long peerId, InetAddress gid, long mac, int extensions) implements Clc {}

    /** What Accept and Confirm share: each describes its sender's end of the connection. */
    sealed interface Terms extends Clc {
        long peerId();

        LinkEnd link();

        RingElement ring();

        /** Whether the connection founds a link group. If not, it joins one that exists. */
        boolean isFirstContact();

        int extensions();
    }

    /** The server's answer, which decides the kind of contact. */
    record Accept(long peerId, LinkEnd link, RingElement ring, boolean isFirstContact, int extensions)
            implements Terms {}

    /** The client's answer to an Accept. */
    record Confirm(long peerId, LinkEnd link, RingElement ring, boolean isFirstContact, int extensions)
            implements Terms {}

    /** A refusal. It is read in the forms of both versions, and written in that of version 2. */
    record Decline(DeclineReason reason) implements Clc {}
}
