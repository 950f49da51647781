package io.nettysmc.engine.wire;

import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;

/** A link control message, which travels as an RDMA send. Each kind is either a request or the reply to one. */
public sealed interface Llc {
    /** The length of every message but an ADD LINK that is not rejected. */
    int MIN_LENGTH = 44;

    boolean isReply();

    /** Reads a message of {@code length} received bytes, or throws a {@link Refusal}. */
    static Llc decode(ByteBuffer buffer, int offset, int length) throws IOException {
        return LlcCodec.decode(buffer.slice(offset, length));
    }

    default byte[] encode() {
        return LlcCodec.encode(this);
    }

    /** Proves a new link, on that link. The server asks, and has chosen the link's number. */
    record ConfirmLink(boolean isReply, InetAddress gid, long mac, int qpNumber, int linkNumber) implements Llc {
        public static ConfirmLink request(LinkEnd own, int linkNumber) {
            return new ConfirmLink(false, own.gid(), own.mac(), own.qpNumber(), linkNumber);
        }

        public ConfirmLink reply(LinkEnd own) {
            return new ConfirmLink(true, own.gid(), own.mac(), own.qpNumber(), linkNumber);
        }
    }

    /** Offers, takes or rejects a further link, on one that exists. */
    record AddLink(boolean isReply, boolean isRejected, LinkEnd link, int linkNumber) implements Llc {
        public static AddLink request(LinkEnd own, int linkNumber) {
            return new AddLink(false, false, own, linkNumber);
        }

        public AddLink accept(LinkEnd own) {
            return new AddLink(true, false, own, linkNumber);
        }

        public AddLink reject() {
            return new AddLink(true, true, link, linkNumber);
        }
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

    /** Announces a region, by its key and address on the link that carries the message. */
    record ConfirmRkey(boolean isReply, boolean refused, int rkey, long address) implements Llc {
        public static ConfirmRkey request(int rkey, long address) {
            return new ConfirmRkey(false, false, rkey, address);
        }

        public ConfirmRkey reply(boolean accepted) {
            return new ConfirmRkey(true, !accepted, rkey, address);
        }
    }

    /** Withdraws a region. A reply does not repeat the key. */
    record DeleteRkey(boolean isReply, boolean unknown, int rkey) implements Llc {
        public static DeleteRkey request(int rkey) {
            return new DeleteRkey(false, false, rkey);
        }

        public static DeleteRkey reply(boolean known) {
            return new DeleteRkey(true, !known, 0);
        }
    }
}
