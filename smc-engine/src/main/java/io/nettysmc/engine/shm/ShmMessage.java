package io.nettysmc.engine.shm;

import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * A message of the side channel, in the order of SMC's CLC: Proposal, Accept, Confirm, or a Decline in place of any.
 * At first contact an Invitation to the link comes in place of the Accept, and the client proposes again. Big-endian.
 *
 * <pre>
 *  0  type   1  flags: 1 = requires a fabric   2  reason   3  zero   4  slot (4)   8  id (8)
 * 16  size of the client's RMB (4)   20  size of the server's RMB (4)
 * 24  default ring size (4)   28  the same for bulk (4)   32  second id (8)
 * </pre>
 *
 * @param id the client's loop in a Proposal, the link in an Invitation, and the one that the client hears by in an
 *     Accept
 * @param secondId the client's group in a Proposal, and the link that the client signals by in an Accept
 * @param clientRmb in a Proposal, what the client's options ask for, or 0; in an Accept, the decision
 */
record ShmMessage(
        Type type,
        boolean required,
        Reason reason,
        int slot,
        long id,
        long secondId,
        int clientRmb,
        int serverRmb,
        int defaultRing,
        int bulkRing) {

    static final int SIZE = 40;

    /** The reasons that a Decline can carry, by code: those that the other end should act on, or the general one. */
    private static final List<Reason> REASONS = List.of(
            Reason.PEER_DECLINED,
            Reason.MEMORY_BUDGET,
            Reason.LINK_LIMIT,
            Reason.TOO_MANY_UPGRADES,
            Reason.RINGS_RELEASED,
            Reason.OUT_OF_RESOURCES);

    /** Numbered from 1 on the wire. */
    enum Type {
        PROPOSAL,
        ACCEPT,
        CONFIRM,
        DECLINE,
        INVITATION
    }

    static ShmMessage invitation(long linkId) {
        return new ShmMessage(Type.INVITATION, false, Reason.PEER_DECLINED, 0, linkId, 0, 0, 0, 0, 0);
    }

    static ShmMessage confirm() {
        return new ShmMessage(Type.CONFIRM, false, Reason.PEER_DECLINED, 0, 0, 0, 0, 0, 0, 0);
    }

    static ShmMessage decline(Reason reason) {
        return new ShmMessage(Type.DECLINE, false, reason, 0, 0, 0, 0, 0, 0, 0);
    }

    byte[] encode() {
        return ByteBuffer.allocate(SIZE)
                .put((byte) (type.ordinal() + 1))
                .put((byte) (required ? 1 : 0))
                .put((byte) Math.max(0, REASONS.indexOf(reason)))
                .put((byte) 0)
                .putInt(slot)
                .putLong(id)
                .putInt(clientRmb)
                .putInt(serverRmb)
                .putInt(defaultRing)
                .putInt(bulkRing)
                .putLong(secondId)
                .array();
    }

    static ShmMessage decode(byte[] bytes, int length) throws Refusal {
        if (length != SIZE || bytes[0] < 1 || bytes[0] > Type.values().length) {
            throw Refusal.violation("a side-channel message has the wrong length or type");
        }
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        int code = Byte.toUnsignedInt(bytes[2]);
        ShmMessage message = new ShmMessage(
                Type.values()[bytes[0] - 1],
                (bytes[1] & 1) != 0,
                REASONS.get(code < REASONS.size() ? code : 0),
                buffer.getInt(4),
                buffer.getLong(8),
                buffer.getLong(32),
                buffer.getInt(16),
                buffer.getInt(20),
                buffer.getInt(24),
                buffer.getInt(28));
        if (message.slot < 0 || message.slot >= Mailbox.SLOTS) {
            throw Refusal.violation("a side-channel message names an impossible slot");
        }
        return message;
    }
}
