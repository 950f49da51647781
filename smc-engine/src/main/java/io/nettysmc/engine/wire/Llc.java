package io.nettysmc.engine.wire;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A link control message, which travels as an RDMA send. Each kind is either a request or the reply to one. */
public sealed interface Llc {
    /** The length of every message but an ADD LINK that is not rejected, and a DELETE RKEY of more than nine keys. */
    int MIN_LENGTH = 44;

    boolean isReply();

    /**
     * Reads a message. Buffer positions are left alone.
     *
     * @param length the byte count of the receive; the message's own is in its sender's byte order, and is ignored
     */
    static Llc decode(ByteBuffer buffer, int offset, int length) throws MalformedMessageException {
        return LlcCodec.decode(new Fields(buffer, offset, length));
    }

    /** Writes this message, and returns its length. Buffer positions are left alone. */
    default int encode(ByteBuffer buffer, int offset) {
        int length = length();
        LlcCodec.encode(this, Fields.zeroed(buffer, offset, length));
        return length;
    }

    /** The encoded length. */
    default int length() {
        return LlcCodec.length(this);
    }

    /**
     * Proves a new link, on that link. The server asks.
     *
     * @param noEyecatcher whether data starts at offset 0 of a ring, which Linux insists on
     * @param linkNumber the server's choice, not 0
     * @param linkId the sender's own name for the link, for display
     * @param maxConnections 0 in release 0
     */
    record ConfirmLink(
            boolean isReply,
            boolean noEyecatcher,
            InetAddress gid,
            long mac,
            int qpNumber,
            int linkNumber,
            int linkId,
            int maxLinks,
            int maxConnections)
            implements Llc {
        private static final int MAX_LINKS = 2;

        public ConfirmLink {
            Fields.checkBits("MAC", mac, 48);
            Fields.checkBits("QP number", qpNumber, 24);
            Fields.checkBits("link number", linkNumber, 8);
            Fields.checkBits("max links", maxLinks, 8);
            Fields.checkBits("max connections", maxConnections, 8);
        }

        public static ConfirmLink request(LinkEnd own, int linkNumber, int linkId) {
            return new ConfirmLink(false, true, own.gid(), own.mac(), own.qpNumber(), linkNumber, linkId, MAX_LINKS, 0);
        }

        public ConfirmLink reply(LinkEnd own, int ownLinkId) {
            return new ConfirmLink(
                    true, true, own.gid(), own.mac(), own.qpNumber(), linkNumber, ownLinkId, MAX_LINKS, 0);
        }
    }

    /**
     * Offers, takes or rejects a further link, on one that exists.
     *
     * @param paths null in a rejection, and only there
     */
    record AddLink(
            boolean isReply,
            LinkEnd link,
            int linkNumber,
            @Nullable Paths paths) implements Llc {
        public AddLink {
            Fields.checkBits("link number", linkNumber, 8);
            if (paths == null && !isReply) {
                throw new IllegalArgumentException("only a reply can reject a link");
            }
        }

        public static AddLink request(LinkEnd own, int linkNumber, List<NewKey> keys) {
            return new AddLink(false, own, linkNumber, new Paths(true, own.gid(), keys));
        }

        public AddLink accept(LinkEnd own, List<NewKey> keys) {
            return new AddLink(true, own, linkNumber, new Paths(true, own.gid(), keys));
        }

        public AddLink reject() {
            return new AddLink(true, link, linkNumber, null);
        }

        public boolean isRejected() {
            return paths == null;
        }

        /** How the new link runs, and how it reaches each of the sender's regions. */
        public record Paths(boolean direct, InetAddress targetGid, List<NewKey> keys) {
            public Paths {
                keys = List.copyOf(keys);
                Fields.checkBits("the number of keys", keys.size(), 8);
            }
        }

        /** A region's key on the link that carries the message, and its key and address on the new link. */
        public record NewKey(int rkey, int newRkey, long newAddress) {}
    }

    /**
     * Ends one link, or the whole group. The latter gets no reply.
     *
     * @param linkNumber 0 with {@code allLinks}
     * @param received an extension, zero from Linux: the messages that the sender took from that link
     */
    record DeleteLink(boolean isReply, boolean allLinks, boolean orderly, int linkNumber, int reason, long received)
            implements Llc {
        public static final int PATH_LOST = 0x00010000;
        public static final int PROGRAM_OR_IDLE = 0x00030000;
        public static final int NO_SUCH_LINK = 0x00100000;

        public DeleteLink {
            Fields.checkBits("link number", linkNumber, 8);
        }

        public static DeleteLink all(boolean orderly, int reason) {
            return new DeleteLink(false, true, orderly, 0, reason, 0);
        }

        public static DeleteLink one(int linkNumber, boolean orderly, int reason) {
            return new DeleteLink(false, false, orderly, linkNumber, reason, 0);
        }

        /** {@code outcome} is 0 or {@link #NO_SUCH_LINK}. */
        public DeleteLink reply(int outcome) {
            return new DeleteLink(true, allLinks, orderly, linkNumber, outcome, 0);
        }

        public DeleteLink counting(long messages) {
            return new DeleteLink(isReply, allLinks, orderly, linkNumber, reason, messages);
        }
    }

    /** Announces a region, by its key and address on the link that carries the message and on up to two others. */
    record ConfirmRkey(boolean isReply, boolean refused, boolean retry, int rkey, long address, List<LinkKey> others)
            implements Llc {
        static final int MAX_OTHERS = 2;

        public ConfirmRkey {
            others = List.copyOf(others);
            if (others.size() > MAX_OTHERS) {
                throw new IllegalArgumentException(others.size() + " other links are more than " + MAX_OTHERS);
            }
        }

        public static ConfirmRkey request(int rkey, long address) {
            return new ConfirmRkey(false, false, false, rkey, address, List.of());
        }

        public ConfirmRkey reply(boolean accepted) {
            return new ConfirmRkey(true, !accepted, false, rkey, address, others);
        }

        /** The region as another link reaches it. */
        public record LinkKey(int linkNumber, int rkey, long address) {
            public LinkKey {
                Fields.checkBits("link number", linkNumber, 8);
            }
        }
    }

    /**
     * Withdraws regions.
     *
     * @param rkeys a reply states only their number, so there they are all 0
     * @param unknown in a reply, how many of the keys were unknown
     */
    record DeleteRkey(boolean isReply, List<Integer> rkeys, int unknown) implements Llc {
        public DeleteRkey {
            Fields.checkBits("the number of keys", rkeys.size(), 8);
            Fields.checkBits("the number of unknown keys", unknown, 8);
            rkeys = List.copyOf(isReply ? Collections.nCopies(rkeys.size(), 0) : rkeys);
        }

        public static DeleteRkey request(int rkey) {
            return new DeleteRkey(false, List.of(rkey), 0);
        }

        public DeleteRkey reply(int unknownKeys) {
            return new DeleteRkey(true, rkeys, unknownKeys);
        }
    }

    /** Asks the peer's software to echo 16 bytes. */
    record TestLink(boolean isReply, long first, long second) implements Llc {
        public TestLink reply() {
            return new TestLink(true, first, second);
        }
    }
}
