package io.nettysmc.engine.wire;

import org.jspecify.annotations.Nullable;

/** The reason codes of a {@link Clc.Decline}, as Linux assigns them. They only inform, and a peer may send others. */
public enum DeclineReason {
    OUT_OF_MEMORY(0x01010000),
    CONFIRM_LINK_TIMED_OUT(0x02010000),
    ADD_LINK_TIMED_OUT(0x02020000),
    CONFIGURATION_ERROR(0x03000000),
    PEER_WITHOUT_SMC(0x03010000),
    IPSEC_IN_USE(0x03020000),
    NO_DEVICE(0x03030000),
    NO_SMC_D_DEVICE(0x03030001),
    NO_SMC_R_DEVICE(0x03030002),
    V2_EXTENSION_MISSING(0x03030004),
    NO_USER_EID(0x03030008),
    RELEASE_MISMATCH(0x03030009),
    MAX_CONNECTIONS_MISMATCH(0x0303000A),
    MAX_LINKS_MISMATCH(0x0303000B),
    MODE_NOT_OFFERED(0x03040000),
    RMBE_EYECATCHER_WANTED(0x03050000),
    FAST_OPEN_IN_USE(0x03060000),
    PREFIX_DIFFERS(0x03070000),
    VLAN_LOOKUP_FAILED(0x03080000),
    NO_ACTIVE_LINK(0x030A0000),
    SERVER_LINK_UNKNOWN(0x030B0000),
    VERSION_MISMATCH(0x030C0000),
    NO_ROUTE(0x030E0000),
    NOT_ROUTED(0x030F0000),
    OUT_OF_SYNC(0x04000000),
    PEER_DECLINED(0x05000000),
    INTERNAL_ERROR(0x09990000),
    RKEY_TABLE_FULL(0x09990001),
    QUEUE_PAIR_SETUP_FAILED(0x09990002),
    REGISTRATION_FAILED(0x09990003);

    private final int code;

    DeclineReason(int code) {
        this.code = code;
    }

    public int code() {
        return code;
    }

    /** Returns null for a code that has no name here. */
    public static @Nullable DeclineReason of(int code) {
        for (DeclineReason reason : values()) {
            if (reason.code == code) {
                return reason;
            }
        }
        return null;
    }
}
