package io.nettysmc.engine.wire;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** The layout of CLC messages. */
final class ClcCodec {
    /** "SMCR" in EBCDIC, which opens and closes every message. */
    private static final int EYECATCHER = 0xE2D4C3D9;

    private static final int TRAILER_LENGTH = 4;

    private static final int PROPOSAL = 1;
    private static final int ACCEPT = 2;
    private static final int CONFIRM = 3;
    private static final int DECLINE = 4;

    private static final int TYPE = 4;
    private static final int LENGTH = 5;
    private static final int FLAGS = 7;
    private static final int PEER_ID = 8;
    private static final int GID = 16;
    private static final int MAC = 32;

    private static final int VERSION_2 = 0x20;
    private static final int FLAG_FIRST_CONTACT = 0x08;
    private static final int FLAG_OUT_OF_SYNC = 0x08;

    // Transport codes take two bits, and zero is not "none".
    private static final int TRANSPORT_R = 0;
    private static final int TRANSPORT_NONE = 2;
    private static final int TRANSPORT_BOTH = 3;

    // A Proposal states the distance to its version 2 part. V2_* offsets count from the start of that part.
    private static final int DISTANCE = 50;
    private static final int DISTANCE_ORIGIN = 52;
    private static final int OWN_V2_START = 80;
    private static final int V2_EID_COUNT = 0;
    private static final int V2_EXTENSIONS = 2;
    private static final int V2_RELEASE = 3;
    private static final int V2_GID = 8;
    private static final int V2_LIMITS = 24;
    private static final int V2_EIDS = 40;

    // Accept and Confirm.
    private static final int QP_NUMBER = 38;
    private static final int RKEY = 41;
    private static final int RMBE_INDEX = 45;
    private static final int TOKEN = 46;
    private static final int SIZE_AND_MTU = 50;
    private static final int EXTENSIONS = 51;
    private static final int RMB_ADDRESS = 52;
    private static final int PSN = 61;
    private static final int EID = 64;
    private static final int LATER_CONTACT_END = 104;
    private static final int DIRECT = 104;
    private static final int FLAG_DIRECT = 0x80;
    private static final int OS_AND_RELEASE = 105;
    private static final int HOST_NAME = 108;
    private static final int LIMITS = 140;
    private static final int FIRST_CONTACT_END = 156;
    private static final int GID_COUNT = 156;
    private static final int GIDS = 160;

    // Decline.
    private static final int REASON = 16;
    private static final int DECLINE_OS = 20;
    private static final int SHORT_DECLINE_LENGTH = 28;
    private static final int DECLINE_LENGTH = 44;

    private ClcCodec() {}

    static int lengthOf(ByteBuffer buffer) throws MalformedMessageException {
        Fields in = new Fields(buffer, buffer.position(), buffer.remaining());
        in.require("a CLC header", Clc.HEADER_LENGTH);
        if (in.i32(0) != EYECATCHER) {
            throw new MalformedMessageException(String.format("not a CLC message: it starts with 0x%08X", in.i32(0)));
        }
        int length = in.u16(LENGTH);
        if (length < SHORT_DECLINE_LENGTH || length > Clc.MAX_LENGTH) {
            throw new MalformedMessageException("no CLC message is " + length + " bytes long");
        }
        return length;
    }

    static Clc decode(ByteBuffer buffer) throws MalformedMessageException {
        int length = lengthOf(buffer);
        Fields in = new Fields(buffer, buffer.position(), Math.min(length, buffer.remaining()));
        in.require("the CLC message", length);
        if (in.i32(length - TRAILER_LENGTH) != EYECATCHER) {
            throw new MalformedMessageException("the CLC message lacks its trailer");
        }
        Clc message;
        try {
            message = switch (in.u8(TYPE)) {
                case PROPOSAL -> readProposal(in);
                case ACCEPT, CONFIRM -> readTerms(in);
                case DECLINE -> new Clc.Decline(in.i64(PEER_ID), in.i32(REASON), in.flag(FLAGS, FLAG_OUT_OF_SYNC));
                default -> throw new MalformedMessageException("unknown CLC type " + in.u8(TYPE));
            };
        } catch (IllegalArgumentException e) {
            throw new MalformedMessageException("bad CLC field: " + e.getMessage(), e);
        }
        buffer.position(buffer.position() + length);
        return message;
    }

    private static Clc readProposal(Fields in) throws MalformedMessageException {
        int flags = in.u8(FLAGS);
        int offered = (flags >> 2) & 3;
        if (flags < VERSION_2 || (offered != TRANSPORT_R && offered != TRANSPORT_BOTH)) {
            throw new MalformedMessageException("the Proposal does not offer SMC-R version 2");
        }
        in.require("a Proposal", OWN_V2_START);
        int v2 = DISTANCE_ORIGIN + in.u16(DISTANCE);
        if (v2 < OWN_V2_START) {
            throw new MalformedMessageException("the Proposal lacks its version 2 part");
        }
        in.require("the Proposal", v2 + V2_EIDS + TRAILER_LENGTH);
        int count = in.u8(v2 + V2_EID_COUNT);
        in.require("the Proposal", v2 + V2_EIDS + count * Fields.TEXT_LENGTH + TRAILER_LENGTH);
        List<String> eids = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            eids.add(in.text(v2 + V2_EIDS + i * Fields.TEXT_LENGTH));
        }
        Release release = Release.read(in.u8(v2 + V2_RELEASE) >> 4, in, v2 + V2_LIMITS);
        return new Clc.Proposal(
                in.i64(PEER_ID), in.gid(v2 + V2_GID), in.mac(MAC), eids, release, in.u8(v2 + V2_EXTENSIONS));
    }

    private static Clc readTerms(Fields in) throws MalformedMessageException {
        if ((in.u8(FLAGS) & 0xF3) != (VERSION_2 | TRANSPORT_R)) {
            throw new MalformedMessageException("the Accept or Confirm is not for SMC-R version 2");
        }
        in.require("an Accept or Confirm", LATER_CONTACT_END + TRAILER_LENGTH);
        int sizeAndMtu = in.u8(SIZE_AND_MTU);
        LinkEnd link = new LinkEnd(in.gid(GID), in.mac(MAC), in.u24(QP_NUMBER), in.u24(PSN), sizeAndMtu & 0x0F);
        RingElement ring =
                new RingElement(in.i32(RKEY), in.i64(RMB_ADDRESS), in.u8(RMBE_INDEX), sizeAndMtu >> 4, in.i32(TOKEN));
        FirstContact first = in.flag(FLAGS, FLAG_FIRST_CONTACT) ? readFirstContact(in) : null;
        if (in.u8(TYPE) == ACCEPT) {
            return new Clc.Accept(in.i64(PEER_ID), link, ring, in.text(EID), first, in.u8(EXTENSIONS));
        }
        List<InetAddress> gids = first == null ? List.of() : readGids(in);
        return new Clc.Confirm(in.i64(PEER_ID), link, ring, in.text(EID), first, gids, in.u8(EXTENSIONS));
    }

    private static FirstContact readFirstContact(Fields in) throws MalformedMessageException {
        in.require("a first contact", FIRST_CONTACT_END + TRAILER_LENGTH);
        Release release = Release.read(in.u8(OS_AND_RELEASE) & 0x0F, in, LIMITS);
        return new FirstContact(in.flag(DIRECT, FLAG_DIRECT), in.u8(OS_AND_RELEASE) >> 4, release, in.text(HOST_NAME));
    }

    private static List<InetAddress> readGids(Fields in) throws MalformedMessageException {
        int count = in.u8(GID_COUNT);
        in.require("the Confirm", GIDS + count * Fields.GID_LENGTH + TRAILER_LENGTH);
        List<InetAddress> gids = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            gids.add(in.gid(GIDS + i * Fields.GID_LENGTH));
        }
        return gids;
    }

    static int length(Clc message) {
        if (message instanceof Clc.Proposal proposal) {
            return OWN_V2_START + V2_EIDS + proposal.eids().size() * Fields.TEXT_LENGTH + TRAILER_LENGTH;
        }
        if (message instanceof Clc.Confirm confirm && confirm.isFirstContact()) {
            return GIDS + confirm.gids().size() * Fields.GID_LENGTH + TRAILER_LENGTH;
        }
        if (message instanceof Clc.Terms terms) {
            return (terms.isFirstContact() ? FIRST_CONTACT_END : LATER_CONTACT_END) + TRAILER_LENGTH;
        }
        return DECLINE_LENGTH;
    }

    static void encode(Clc message, ByteBuffer buffer) {
        int length = length(message);
        Fields out = Fields.zeroed(buffer, buffer.position(), length);
        out.put32(0, EYECATCHER);
        out.put16(LENGTH, length);
        out.put8(FLAGS, VERSION_2);
        out.put64(PEER_ID, message.peerId());
        if (message instanceof Clc.Proposal proposal) {
            writeProposal(proposal, out);
        } else if (message instanceof Clc.Terms terms) {
            writeTerms(terms, out);
        } else if (message instanceof Clc.Decline decline) {
            out.put8(TYPE, DECLINE);
            out.putFlag(FLAGS, FLAG_OUT_OF_SYNC, decline.outOfSync());
            out.put32(REASON, decline.reasonCode());
            out.put8(DECLINE_OS, FirstContact.OS_LINUX << 4);
        }
        out.put32(length - TRAILER_LENGTH, EYECATCHER);
        buffer.position(buffer.position() + length);
    }

    private static void writeProposal(Clc.Proposal proposal, Fields out) {
        int v2 = OWN_V2_START;
        out.put8(TYPE, PROPOSAL);
        out.put8(FLAGS, VERSION_2 | TRANSPORT_R << 2 | TRANSPORT_NONE);
        out.putMac(MAC, proposal.mac());
        out.put16(DISTANCE, v2 - DISTANCE_ORIGIN);
        out.put8(v2 + V2_EID_COUNT, proposal.eids().size());
        out.put8(v2 + V2_EXTENSIONS, proposal.extensions());
        out.put8(v2 + V2_RELEASE, proposal.release().number() << 4);
        out.putGid(v2 + V2_GID, proposal.gid());
        proposal.release().writeLimits(out, v2 + V2_LIMITS);
        for (int i = 0; i < proposal.eids().size(); i++) {
            out.putText(v2 + V2_EIDS + i * Fields.TEXT_LENGTH, proposal.eids().get(i));
        }
    }

    private static void writeTerms(Clc.Terms terms, Fields out) {
        LinkEnd link = terms.link();
        RingElement ring = terms.ring();
        out.put8(TYPE, terms instanceof Clc.Accept ? ACCEPT : CONFIRM);
        out.putGid(GID, link.gid());
        out.putMac(MAC, link.mac());
        out.put24(QP_NUMBER, link.qpNumber());
        out.put32(RKEY, ring.rkey());
        out.put8(RMBE_INDEX, ring.index());
        out.put32(TOKEN, ring.token());
        out.put8(SIZE_AND_MTU, ring.sizeCode() << 4 | link.mtuCode());
        out.put8(EXTENSIONS, terms.extensions());
        out.put64(RMB_ADDRESS, ring.regionAddress());
        out.put24(PSN, link.psn());
        out.putText(EID, terms.eid());
        FirstContact first = terms.firstContact();
        if (first == null) {
            return;
        }
        out.putFlag(FLAGS, FLAG_FIRST_CONTACT, true);
        out.putFlag(DIRECT, FLAG_DIRECT, first.direct());
        out.put8(OS_AND_RELEASE, first.os() << 4 | first.release().number());
        out.putText(HOST_NAME, first.hostName());
        first.release().writeLimits(out, LIMITS);
        if (terms instanceof Clc.Confirm confirm) {
            out.put8(GID_COUNT, confirm.gids().size());
            for (int i = 0; i < confirm.gids().size(); i++) {
                out.putGid(GIDS + i * Fields.GID_LENGTH, confirm.gids().get(i));
            }
        }
    }
}
