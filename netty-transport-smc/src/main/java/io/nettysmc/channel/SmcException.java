package io.nettysmc.channel;

import io.nettysmc.engine.status.Refusal;
import java.io.IOException;

/** A connection failed because it could not have the fabric that it requires, or its peer broke the protocol. */
public final class SmcException extends IOException {
    private static final long serialVersionUID = 1L;

    private final FallbackReason reason;

    SmcException(Refusal refusal) {
        super(refusal.reason() + ": " + refusal.sentence(), refusal.getCause());
        this.reason = FallbackReason.of(refusal.reason());
    }

    /** The kind of cause. */
    public FallbackReason reason() {
        return reason;
    }
}
