package io.nettysmc.engine.wire;

import static io.nettysmc.engine.wire.FieldReader.check;

import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;

/**
 * The layout of LLC messages. Linux writes the length and ADD LINK's key count in host order, which is little-endian on
 * every supported machine.
 */
final class LlcCodec {
    private static final int CONFIRM_LINK = 0x21;
    private static final int ADD_LINK = 0x22;
    private static final int DELETE_LINK = 0x24;
    private static final int CONFIRM_RKEY = 0x26;
    private static final int DELETE_RKEY = 0x29;

    private static final int REPLY = 0x80;
    private static final int REJECTED = 0x40;
    private static final int ALL_LINKS = 0x40;
    private static final int ORDERLY = 0x20;
    private static final int NEGATIVE = 0x20;

    /** Data starts at offset 0 of a ring, which Linux insists on too. */
    private static final int NO_EYECATCHER = 0x03;

    /** No gateway lies between the peers. */
    private static final int DIRECT = 0x80;

    private static final int MAX_LINKS = 2;
    private static final int ADD_LINK_LENGTH = 72;
    private static final int NEW_KEY_SIZE = 16;

    private LlcCodec() {}

    static Llc decode(ByteBuffer bytes) throws IOException {
        check(bytes.remaining() >= Llc.MIN_LENGTH, "an LLC message is too short");
        FieldReader in = new FieldReader(bytes);
        int type = in.readInt(1);
        int flags = in.skip(2).readInt(1);
        boolean reply = (flags & REPLY) != 0;
        boolean negative = (flags & NEGATIVE) != 0;
        return switch (type) {
            case CONFIRM_LINK -> {
                check((flags & NO_EYECATCHER) != 0, "a CONFIRM LINK asks for eyecatchers in rings");
                long mac = in.readLong(6);
                yield new Llc.ConfirmLink(reply, in.readGid(), mac, in.readInt(3), in.readInt(1));
            }
            case ADD_LINK -> readAddLink(in, reply, (flags & REJECTED) != 0);
            case DELETE_LINK ->
                new Llc.DeleteLink(
                        reply,
                        (flags & ALL_LINKS) != 0,
                        (flags & ORDERLY) != 0,
                        in.readInt(1),
                        in.readInt(4),
                        in.skip(3).readLong(8));
            case CONFIRM_RKEY -> new Llc.ConfirmRkey(reply, negative, in.skip(1).readInt(4), in.readLong(8));
            case DELETE_RKEY -> {
                check(in.readInt(1) == 1, "a DELETE RKEY must name one key");
                yield new Llc.DeleteRkey(reply, negative, in.skip(3).readInt(4));
            }
            default -> throw Refusal.violation("an LLC message has an unknown type");
        };
    }

    static byte[] encode(Llc message) {
        FieldWriter out;
        if (message instanceof Llc.ConfirmLink confirm) {
            out = start(message, CONFIRM_LINK, Llc.MIN_LENGTH, NO_EYECATCHER);
            out.write(6, confirm.mac()).writeGid(confirm.gid()).write(3, confirm.qpNumber());
            // The queue pair's number also serves as the link's ID, which is only for display.
            out.write(1, confirm.linkNumber()).write(4, confirm.qpNumber()).write(1, MAX_LINKS);
        } else if (message instanceof Llc.AddLink add) {
            out = writeAddLink(add);
        } else if (message instanceof Llc.DeleteLink delete) {
            int flags = (delete.allLinks() ? ALL_LINKS : 0) | (delete.orderly() ? ORDERLY : 0);
            out = start(message, DELETE_LINK, Llc.MIN_LENGTH, flags);
            out.write(1, delete.linkNumber()).write(4, delete.reason()).skip(3).write(8, delete.received());
        } else if (message instanceof Llc.ConfirmRkey confirm) {
            out = start(message, CONFIRM_RKEY, Llc.MIN_LENGTH, confirm.refused() ? NEGATIVE : 0);
            out.skip(1).write(4, confirm.rkey()).write(8, confirm.address());
        } else {
            Llc.DeleteRkey delete = (Llc.DeleteRkey) message;
            out = start(message, DELETE_RKEY, Llc.MIN_LENGTH, delete.unknown() ? NEGATIVE : 0);
            out.write(1, /* keys */ 1).write(1, delete.unknown() ? 1 : 0).skip(2);
            out.write(4, delete.rkey());
        }
        return out.toBytes();
    }

    private static FieldWriter start(Llc message, int type, int length, int flags) {
        FieldWriter out = new FieldWriter(length).write(1, type).write(1, length);
        return out.skip(1).write(1, flags | (message.isReply() ? REPLY : 0));
    }

    private static Llc readAddLink(FieldReader in, boolean reply, boolean rejected) throws IOException {
        check(reply || !rejected, "only a reply can reject a link");
        long mac = in.readLong(6);
        InetAddress gid = in.skip(2).readGid();
        int qpNumber = in.readInt(3);
        int linkNumber = in.readInt(1);
        int mtuCode = in.readInt(1) & 0x0F;
        LinkEnd link = new LinkEnd(gid, mac, qpNumber, in.readInt(3), mtuCode);
        if (!rejected) {
            // Linux lists its regions' keys here. This transport announces each on the new link instead.
            int numKeys = in.skip(34).readInt(1) | in.readInt(1) << 8;
            in.skip(numKeys * NEW_KEY_SIZE);
        }
        return new Llc.AddLink(reply, rejected, link, linkNumber);
    }

    private static FieldWriter writeAddLink(Llc.AddLink add) {
        LinkEnd link = add.link();
        FieldWriter out = add.isRejected()
                ? start(add, ADD_LINK, Llc.MIN_LENGTH, REJECTED)
                : start(add, ADD_LINK, ADD_LINK_LENGTH, 0);
        out.write(6, link.mac()).skip(2).writeGid(link.gid()).write(3, link.qpNumber());
        out.write(1, add.linkNumber()).write(1, link.mtuCode()).write(3, link.psn());
        return add.isRejected() ? out : out.skip(8).write(1, DIRECT).skip(1).writeGid(link.gid());
    }
}
