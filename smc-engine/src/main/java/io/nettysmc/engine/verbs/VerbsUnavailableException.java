package io.nettysmc.engine.verbs;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** This process cannot use RDMA. The message names the cause and its cure. */
public final class VerbsUnavailableException extends IOException {
    private static final long serialVersionUID = 1L;

    /** What stands in the way, in the order of checking. */
    public enum Reason {
        NO_DEVICE,
        LEFT_OUT_OF_BUILD,
        EXPORT_FLAG_MISSING,
        /** The application seems to use DiSNI itself, over IBM's native library, and is left to it. */
        LIBDISNI_PRESENT,
        LIBIBVERBS_MISSING,
        LOAD_FAILED
    }

    private final Reason reason;

    VerbsUnavailableException(Reason reason, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
    }

    VerbsUnavailableException(Reason reason, String message) {
        this(reason, message, null);
    }

    public Reason reason() {
        return reason;
    }
}
