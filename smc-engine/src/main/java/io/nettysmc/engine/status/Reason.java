package io.nettysmc.engine.status;

/** Why a connection is on TCP. The public {@code FallbackReason} mirrors these names and documents them. */
public enum Reason {
    NOT_YET(false),
    DISABLED(false),
    NO_FABRIC(false),
    NO_ANSWER(false),
    RINGS_RELEASED(false),
    PEER_CLOSED(false),
    PEER_UNPROVEN(true),
    PEER_DECLINED(true),
    VERSION_MISMATCH(true),
    PROTOCOL_ERROR(true),
    HANDSHAKE_TIMEOUT(true),
    MEMORY_BUDGET(true),
    LINK_LIMIT(true),
    TOO_MANY_UPGRADES(true),
    OUT_OF_RESOURCES(true),
    MEMLOCK_LIMIT(true),
    RDMA_UNAVAILABLE(true),
    LINK_FAILED(true);

    private final boolean noteworthy;

    Reason(boolean noteworthy) {
        this.noteworthy = noteworthy;
    }

    /** Whether a fast path was lost that an operator would expect to have. */
    public boolean isNoteworthy() {
        return noteworthy;
    }
}
