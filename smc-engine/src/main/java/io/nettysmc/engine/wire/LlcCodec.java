package io.nettysmc.engine.wire;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * The layout of LLC messages. Each pair of methods below mirrors one table of offsets. Linux writes the length and
 * ADD LINK's key count in host order, which is little-endian on every supported machine.
 */
final class LlcCodec {
    private static final int CONFIRM_LINK = 0x21;
    private static final int ADD_LINK = 0x22;
    private static final int DELETE_LINK = 0x24;
    private static final int CONFIRM_RKEY = 0x26;
    private static final int TEST_LINK = 0x27;
    private static final int DELETE_RKEY = 0x29;

    private static final int TYPE = 0;
    private static final int LENGTH = 1;
    private static final int FLAGS = 3;

    private static final int REPLY = 0x80;
    private static final int NO_EYECATCHER = 0x03;
    private static final int REJECTED = 0x40;
    private static final int DIRECT = 0x80;
    private static final int ALL_LINKS = 0x40;
    private static final int ORDERLY = 0x20;
    private static final int NEGATIVE = 0x20;
    private static final int RETRY = 0x10;

    private static final int NEW_KEYS = 72;
    private static final int NEW_KEY_LENGTH = 16;
    private static final int OTHER_KEYS = 17;
    private static final int OTHER_KEY_LENGTH = 13;
    private static final int DELETED_KEYS = 8;

    private LlcCodec() {}

    static Llc decode(Fields in) throws MalformedMessageException {
        in.require("an LLC message", Llc.MIN_LENGTH);
        boolean reply = in.flag(FLAGS, REPLY);
        try {
            return switch (in.u8(TYPE)) {
                case CONFIRM_LINK -> readConfirmLink(in, reply);
                case ADD_LINK -> readAddLink(in, reply);
                case DELETE_LINK -> readDeleteLink(in, reply);
                case CONFIRM_RKEY -> readConfirmRkey(in, reply);
                case DELETE_RKEY -> readDeleteRkey(in, reply);
                case TEST_LINK -> new Llc.TestLink(reply, in.i64(4), in.i64(12));
                default -> throw new MalformedMessageException(String.format("unknown LLC type 0x%02X", in.u8(TYPE)));
            };
        } catch (IllegalArgumentException e) {
            throw new MalformedMessageException("bad LLC field: " + e.getMessage(), e);
        }
    }

    static int length(Llc message) {
        if (message instanceof Llc.AddLink add && add.paths() != null) {
            return NEW_KEYS + add.paths().keys().size() * NEW_KEY_LENGTH;
        }
        if (message instanceof Llc.DeleteRkey delete && !delete.isReply()) {
            return Math.max(Llc.MIN_LENGTH, DELETED_KEYS + delete.rkeys().size() * Integer.BYTES);
        }
        return Llc.MIN_LENGTH;
    }

    static void encode(Llc message, Fields out) {
        out.put16LittleEndian(LENGTH, out.length());
        out.putFlag(FLAGS, REPLY, message.isReply());
        if (message instanceof Llc.ConfirmLink confirm) {
            writeConfirmLink(confirm, out);
        } else if (message instanceof Llc.AddLink add) {
            writeAddLink(add, out);
        } else if (message instanceof Llc.DeleteLink delete) {
            writeDeleteLink(delete, out);
        } else if (message instanceof Llc.ConfirmRkey confirm) {
            writeConfirmRkey(confirm, out);
        } else if (message instanceof Llc.DeleteRkey delete) {
            writeDeleteRkey(delete, out);
        } else if (message instanceof Llc.TestLink test) {
            out.put8(TYPE, TEST_LINK);
            out.put64(4, test.first());
            out.put64(12, test.second());
        }
    }

    private static Llc readConfirmLink(Fields in, boolean reply) {
        boolean noEyecatcher = in.flag(FLAGS, NO_EYECATCHER);
        return new Llc.ConfirmLink(
                reply, noEyecatcher, in.gid(10), in.mac(4), in.u24(26), in.u8(29), in.i32(30), in.u8(34), in.u8(35));
    }

    private static void writeConfirmLink(Llc.ConfirmLink message, Fields out) {
        out.put8(TYPE, CONFIRM_LINK);
        out.putFlag(FLAGS, NO_EYECATCHER, message.noEyecatcher());
        out.putMac(4, message.mac());
        out.putGid(10, message.gid());
        out.put24(26, message.qpNumber());
        out.put8(29, message.linkNumber());
        out.put32(30, message.linkId());
        out.put8(34, message.maxLinks());
        out.put8(35, message.maxConnections());
    }

    private static Llc readAddLink(Fields in, boolean reply) throws MalformedMessageException {
        LinkEnd link = new LinkEnd(in.gid(12), in.mac(4), in.u24(28), in.u24(33), in.u8(32) & 0x0F);
        if (in.flag(FLAGS, REJECTED)) {
            return new Llc.AddLink(reply, link, in.u8(31), null);
        }
        in.require("an ADD LINK", NEW_KEYS);
        int end = NEW_KEYS + in.u16LittleEndian(70) * NEW_KEY_LENGTH;
        in.require("the ADD LINK", end);
        List<Llc.AddLink.NewKey> keys = new ArrayList<>();
        for (int at = NEW_KEYS; at < end; at += NEW_KEY_LENGTH) {
            keys.add(new Llc.AddLink.NewKey(in.i32(at), in.i32(at + 4), in.i64(at + 8)));
        }
        return new Llc.AddLink(reply, link, in.u8(31), new Llc.AddLink.Paths(in.flag(44, DIRECT), in.gid(46), keys));
    }

    private static void writeAddLink(Llc.AddLink message, Fields out) {
        out.put8(TYPE, ADD_LINK);
        out.putFlag(FLAGS, REJECTED, message.isRejected());
        out.putMac(4, message.link().mac());
        out.putGid(12, message.link().gid());
        out.put24(28, message.link().qpNumber());
        out.put8(31, message.linkNumber());
        out.put8(32, message.link().mtuCode());
        out.put24(33, message.link().psn());
        Llc.AddLink.Paths paths = message.paths();
        if (paths == null) {
            return;
        }
        out.putFlag(44, DIRECT, paths.direct());
        out.putGid(46, paths.targetGid());
        out.put16LittleEndian(70, paths.keys().size());
        int at = NEW_KEYS;
        for (Llc.AddLink.NewKey key : paths.keys()) {
            out.put32(at, key.rkey());
            out.put32(at + 4, key.newRkey());
            out.put64(at + 8, key.newAddress());
            at += NEW_KEY_LENGTH;
        }
    }

    private static Llc readDeleteLink(Fields in, boolean reply) {
        return new Llc.DeleteLink(
                reply, in.flag(FLAGS, ALL_LINKS), in.flag(FLAGS, ORDERLY), in.u8(4), in.i32(5), in.i64(12));
    }

    private static void writeDeleteLink(Llc.DeleteLink message, Fields out) {
        out.put8(TYPE, DELETE_LINK);
        out.putFlag(FLAGS, ALL_LINKS, message.allLinks());
        out.putFlag(FLAGS, ORDERLY, message.orderly());
        out.put8(4, message.linkNumber());
        out.put32(5, message.reason());
        out.put64(12, message.received());
    }

    private static Llc readConfirmRkey(Fields in, boolean reply) throws MalformedMessageException {
        int end = OTHER_KEYS + in.u8(4) * OTHER_KEY_LENGTH;
        in.require("the CONFIRM RKEY", end);
        List<Llc.ConfirmRkey.LinkKey> others = new ArrayList<>();
        for (int at = OTHER_KEYS; at < end; at += OTHER_KEY_LENGTH) {
            others.add(new Llc.ConfirmRkey.LinkKey(in.u8(at), in.i32(at + 1), in.i64(at + 5)));
        }
        return new Llc.ConfirmRkey(
                reply, in.flag(FLAGS, NEGATIVE), in.flag(FLAGS, RETRY), in.i32(5), in.i64(9), others);
    }

    private static void writeConfirmRkey(Llc.ConfirmRkey message, Fields out) {
        out.put8(TYPE, CONFIRM_RKEY);
        out.putFlag(FLAGS, NEGATIVE, message.refused());
        out.putFlag(FLAGS, RETRY, message.retry());
        out.put8(4, message.others().size());
        out.put32(5, message.rkey());
        out.put64(9, message.address());
        int at = OTHER_KEYS;
        for (Llc.ConfirmRkey.LinkKey key : message.others()) {
            out.put8(at, key.linkNumber());
            out.put32(at + 1, key.rkey());
            out.put64(at + 5, key.address());
            at += OTHER_KEY_LENGTH;
        }
    }

    private static Llc readDeleteRkey(Fields in, boolean reply) throws MalformedMessageException {
        int count = in.u8(4);
        if (reply) {
            return new Llc.DeleteRkey(true, Collections.nCopies(count, 0), in.u8(5));
        }
        in.require("the DELETE RKEY", DELETED_KEYS + count * Integer.BYTES);
        List<Integer> rkeys = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            rkeys.add(in.i32(DELETED_KEYS + i * Integer.BYTES));
        }
        return new Llc.DeleteRkey(false, rkeys, 0);
    }

    private static void writeDeleteRkey(Llc.DeleteRkey message, Fields out) {
        out.put8(TYPE, DELETE_RKEY);
        out.putFlag(FLAGS, NEGATIVE, message.unknown() > 0);
        out.put8(4, message.rkeys().size());
        out.put8(5, message.unknown());
        if (!message.isReply()) {
            for (int i = 0; i < message.rkeys().size(); i++) {
                out.put32(DELETED_KEYS + i * Integer.BYTES, message.rkeys().get(i));
            }
        }
    }
}
