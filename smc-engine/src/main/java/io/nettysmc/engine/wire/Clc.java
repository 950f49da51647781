package io.nettysmc.engine.wire;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A handshake message: the client's Proposal, the server's Accept and the client's Confirm, or a Decline in the place
 * of any. The {@code extensions} of the first three are eight flags in a byte that Linux reserves and sends as zero.
 */
public sealed interface Clc {
    /** The bytes that {@link #lengthOf} needs. */
    int HEADER_LENGTH = 8;

    /** The length of the longest message that is sent or accepted. */
    int MAX_LENGTH = 1024;

    /** Names the sender, which here is one event loop. It must differ between senders, and across restarts. */
    long peerId();

    /** The whole length of the message at the buffer's position, judged by its header. The position stays. */
    static int lengthOf(ByteBuffer buffer) throws MalformedMessageException {
        return ClcCodec.lengthOf(buffer);
    }

    /** Reads the message at the buffer's position, and moves past it. On failure the position stays. */
    static Clc decode(ByteBuffer buffer) throws MalformedMessageException {
        return ClcCodec.decode(buffer);
    }

    /** Writes this message at the buffer's position, and moves past it. */
    default void encode(ByteBuffer buffer) {
        ClcCodec.encode(this, buffer);
    }

    /** The encoded length. */
    default int length() {
        return ClcCodec.length(this);
    }

    /**
     * An offer of SMC-R version 2. Whatever else a peer offers beside it is skipped. Linux sends a zero peer ID and
     * MAC unless it offers version 1 too.
     *
     * @param eids the names of the groups of hosts that the client belongs to
     */
    record Proposal(long peerId, InetAddress gid, long mac, List<String> eids, Release release, int extensions)
            implements Clc {
        static final int MAX_EIDS = 8;

        public Proposal {
            Fields.checkBits("MAC", mac, 48);
            Fields.checkBits("extensions", extensions, 8);
            eids = List.copyOf(eids);
            eids.forEach(eid -> Fields.checkText("an EID", eid));
            if (eids.size() > MAX_EIDS) {
                throw new IllegalArgumentException(eids.size() + " EIDs are more than " + MAX_EIDS);
            }
        }

        public static Proposal of(long peerId, InetAddress gid, long mac, String eid, int extensions) {
            return new Proposal(peerId, gid, mac, List.of(eid), Release.ZERO, extensions);
        }
    }

    /** What Accept and Confirm share: each describes its sender's end of the connection. */
    sealed interface Terms extends Clc {
        LinkEnd link();

        RingElement ring();

        /** The EID that the server chose. */
        String eid();

        /** Null when the connection joins a link group that exists. */
        @Nullable
        FirstContact firstContact();

        int extensions();

        default boolean isFirstContact() {
            return firstContact() != null;
        }
    }

    /** The server's answer, which decides whether a link group is founded or joined. */
    record Accept(
            long peerId,
            LinkEnd link,
            RingElement ring,
            String eid,
            @Nullable FirstContact firstContact,
            int extensions)
            implements Terms {
        public Accept {
            Fields.checkText("an EID", eid);
            Fields.checkBits("extensions", extensions, 8);
        }

        public static Accept of(
                long peerId, LinkEnd link, RingElement ring, String eid, boolean firstContact, int extensions) {
            return new Accept(peerId, link, ring, eid, firstContact ? FirstContact.of() : null, extensions);
        }
    }

    /**
     * The client's answer to an Accept.
     *
     * @param gids on first contact, the client's GIDs, with the link's own first; otherwise empty
     */
    record Confirm(
            long peerId,
            LinkEnd link,
            RingElement ring,
            String eid,
            @Nullable FirstContact firstContact,
            List<InetAddress> gids,
            int extensions)
            implements Terms {
        static final int MAX_GIDS = 8;

        public Confirm {
            Fields.checkText("an EID", eid);
            Fields.checkBits("extensions", extensions, 8);
            gids = List.copyOf(gids);
            if (gids.size() > (firstContact == null ? 0 : MAX_GIDS)) {
                throw new IllegalArgumentException("GIDs come only with first contact, and at most " + MAX_GIDS);
            }
        }

        /** Answers {@code accept}, repeating its EID and its kind of contact. */
        public static Confirm of(Accept accept, long peerId, LinkEnd link, RingElement ring, int extensions) {
            return accept.isFirstContact()
                    ? new Confirm(peerId, link, ring, accept.eid(), FirstContact.of(), List.of(link.gid()), extensions)
                    : new Confirm(peerId, link, ring, accept.eid(), null, List.of(), extensions);
        }
    }

    /**
     * A refusal. It is read in the forms of both versions, and written in that of version 2.
     *
     * @param outOfSync says that the sender does not know the link group that the peer chose
     */
    record Decline(long peerId, int reasonCode, boolean outOfSync) implements Clc {
        public static Decline of(long peerId, DeclineReason reason) {
            return new Decline(peerId, reason.code(), reason == DeclineReason.OUT_OF_SYNC);
        }

        public @Nullable DeclineReason reason() {
            return DeclineReason.of(reasonCode);
        }

        /** The reason for a log, such as {@code no device (0x03030000)}. */
        public String describe() {
            DeclineReason reason = reason();
            String name = reason == null ? "unknown reason" : reason.name().replace('_', ' ');
            return String.format("%s (0x%08X)", name.toLowerCase(Locale.ROOT), reasonCode);
        }
    }
}
