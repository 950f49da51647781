package io.nettysmc.engine.wire;

import static io.nettysmc.engine.wire.FieldReader.GID_SIZE;
import static io.nettysmc.engine.wire.FieldReader.check;

import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;

/** The layout of CLC messages. They are written as release 0 of version 2, in which no limits are negotiated. */
final class ClcCodec {
    /** "SMCR" in EBCDIC, which opens and closes every message. */
    private static final int EYECATCHER = 0xE2D4C3D9;

    /** The enterprise ID, which in Linux names the hosts that may talk. One serves all, since peers are proven. */
    private static final String EID = "NETTY-SMC";

    private static final int EID_SIZE = 32;

    private static final int PROPOSAL = 1;
    private static final int ACCEPT = 2;
    private static final int CONFIRM = 3;
    private static final int DECLINE = 4;

    // The flags. The low two bits name the transport of version 1, and in a Proposal the next two that of version 2.
    private static final int VERSION_2 = 0x20;
    private static final int FIRST_CONTACT = 0x08;
    private static final int OUT_OF_SYNC = 0x08;
    private static final int TRANSPORT_R = 0;
    private static final int TRANSPORT_NONE = 2;
    private static final int TRANSPORT_BOTH = 3;

    /** The least distance from the field that states it to a Proposal's version 2 part. */
    private static final int DISTANCE = 28;

    /** No gateway lies between the peers. */
    private static final int DIRECT = 0x80;

    private static final int LINUX_RELEASE_0 = 0x20;

    /** In Linux a region can hold several rings, counted from 1. */
    private static final int ONLY_RING = 1;

    private static final int SMALLEST_RING = 16 * 1024;

    private ClcCodec() {}

    static Clc decode(ByteBuffer bytes) throws IOException {
        int length = bytes.remaining();
        int trailer = length - Integer.BYTES;
        check(
                trailer > 0 && bytes.getInt(0) == EYECATCHER && bytes.getInt(trailer) == EYECATCHER,
                "a CLC message lacks its marks");
        FieldReader in = new FieldReader(bytes.limit(trailer)).skip(Integer.BYTES);
        int type = in.readInt(1);
        check(in.readInt(2) == length, "a CLC message states another length than it has");
        int flags = in.readInt(1);
        long peerId = in.readLong(8);
        return switch (type) {
            case PROPOSAL -> readProposal(in, flags, peerId);
            case ACCEPT, CONFIRM -> readTerms(in, type, flags, peerId);
            case DECLINE -> new Clc.Decline(DeclineReason.of(in.readInt(4)));
            default -> throw Refusal.violation("a CLC message has an unknown type");
        };
    }

    static byte[] encode(Clc message) {
        FieldWriter out;
        if (message instanceof Clc.Proposal proposal) {
            out = writeProposal(proposal);
        } else if (message instanceof Clc.Terms terms) {
            out = writeTerms(terms);
        } else {
            DeclineReason reason = ((Clc.Decline) message).reason();
            out = start(DECLINE, 44, reason == DeclineReason.OUT_OF_SYNC ? OUT_OF_SYNC : 0, 0);
            out.write(4, reason.code).write(1, LINUX_RELEASE_0).skip(19);
        }
        return out.write(4, EYECATCHER).toBytes();
    }

    private static FieldWriter start(int type, int length, int flags, long peerId) {
        FieldWriter out = new FieldWriter(length).write(4, EYECATCHER);
        return out.write(1, type).write(2, length).write(1, VERSION_2 | flags).write(8, peerId);
    }

    private static Clc readProposal(FieldReader in, int flags, long peerId) throws IOException {
        int offered = (flags >> 2) & 3;
        check(flags >= VERSION_2 && (offered == TRANSPORT_R || offered == TRANSPORT_BOTH), "SMC-R 2 is not offered");
        long mac = in.skip(GID_SIZE).readLong(6);
        int distance = in.skip(12).readInt(2);
        check(distance >= DISTANCE, "the Proposal lacks its version 2 part");
        int numEids = in.skip(distance).readInt(1);
        int extensions = in.skip(1).readInt(1);
        InetAddress gid = in.skip(5).readGid();
        in.skip(16 + numEids * EID_SIZE);
        return new Clc.Proposal(peerId, gid, mac, extensions);
    }

    private static FieldWriter writeProposal(Clc.Proposal proposal) {
        FieldWriter out = start(PROPOSAL, 156, TRANSPORT_R << 2 | TRANSPORT_NONE, proposal.peerId());
        out.skip(GID_SIZE).write(6, proposal.mac()).skip(12).write(2, DISTANCE).skip(DISTANCE);
        out.write(1, /* EIDs */ 1).skip(1).write(1, proposal.extensions()).skip(5);
        return out.writeGid(proposal.gid()).skip(16).writeText(EID);
    }

    private static Clc readTerms(FieldReader in, int type, int flags, long peerId) throws IOException {
        check((flags & 0xF3) == (VERSION_2 | TRANSPORT_R), "the Accept or Confirm is not for SMC-R 2");
        InetAddress gid = in.readGid();
        long mac = in.readLong(6);
        int qpNumber = in.readInt(3);
        int rkey = in.readInt(4);
        check(in.readInt(1) == ONLY_RING, "a ring does not start its region");
        int token = in.readInt(4);
        check(token != Cdc.CREDIT_ONLY_TOKEN, "a connection has the token 0");
        int sizeAndMtu = in.readInt(1);
        int extensions = in.readInt(1);
        RingElement ring = new RingElement(rkey, in.readLong(8), SMALLEST_RING << (sizeAndMtu >> 4), token);
        LinkEnd link = new LinkEnd(gid, mac, qpNumber, in.skip(1).readInt(3), sizeAndMtu & 0x0F);
        check(link.hasValidMtu(), "a CLC message has a reserved MTU code");
        boolean first = (flags & FIRST_CONTACT) != 0;
        in.skip(EID_SIZE + 8 + (first ? 52 : 0)); // A first contact adds its OS, host name and limits.
        if (type == ACCEPT) {
            return new Clc.Accept(peerId, link, ring, first, extensions);
        }
        in.skip(first ? in.readInt(1) * GID_SIZE + 3 : 0);
        return new Clc.Confirm(peerId, link, ring, first, extensions);
    }

    private static FieldWriter writeTerms(Clc.Terms terms) {
        LinkEnd link = terms.link();
        RingElement ring = terms.ring();
        int type = terms instanceof Clc.Accept ? ACCEPT : CONFIRM;
        FieldWriter out = terms.isFirstContact()
                ? start(type, type == ACCEPT ? 160 : 180, FIRST_CONTACT, terms.peerId())
                : start(type, 108, 0, terms.peerId());
        out.writeGid(link.gid()).write(6, link.mac()).write(3, link.qpNumber());
        out.write(4, ring.rkey()).write(1, ONLY_RING).write(4, ring.token());
        out.write(1, Integer.numberOfTrailingZeros(ring.size() / SMALLEST_RING) << 4 | link.mtuCode());
        out.write(1, terms.extensions()).write(8, ring.address()).skip(1);
        out.write(3, link.psn()).writeText(EID).skip(8);
        if (terms.isFirstContact()) {
            out.write(1, DIRECT).write(1, LINUX_RELEASE_0).skip(2);
            out.writeText(/* host name */ "").skip(16);
            if (type == CONFIRM) {
                out.write(1, /* GIDs */ 1).skip(3).writeGid(link.gid());
            }
        }
        return out;
    }
}
