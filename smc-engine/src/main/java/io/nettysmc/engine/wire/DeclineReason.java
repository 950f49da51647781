package io.nettysmc.engine.wire;

import java.util.Arrays;
import java.util.Locale;

/** The reason codes of a {@link Clc.Decline} that this transport sends, with the numbers that Linux gives them. */
public enum DeclineReason {
    OUT_OF_MEMORY(0x01010000),
    CONFIRM_LINK_TIMED_OUT(0x02010000),
    CONFIGURATION_ERROR(0x03000000),
    NO_SMC_R_DEVICE(0x03030002),
    MAX_LINKS_MISMATCH(0x0303000B),
    NO_ACTIVE_LINK(0x030A0000),
    VERSION_MISMATCH(0x030C0000),
    /** The sender does not know the link group that the peer chose. */
    OUT_OF_SYNC(0x04000000),
    INTERNAL_ERROR(0x09990000),
    REGISTRATION_FAILED(0x09990003),
    /** Stands for any other code that a peer sends. */
    UNKNOWN_REASON(0);

    final int code;

    DeclineReason(int code) {
        this.code = code;
    }

    static DeclineReason of(int code) {
        return Arrays.stream(values())
                .filter(reason -> reason.code == code)
                .findAny()
                .orElse(UNKNOWN_REASON);
    }

    /** For a log, such as {@code out of sync}. */
    public String describe() {
        return name().replace('_', ' ').toLowerCase(Locale.ROOT);
    }
}
