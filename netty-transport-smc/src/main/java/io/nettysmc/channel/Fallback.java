package io.nettysmc.channel;

import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.Status;
import org.jspecify.annotations.Nullable;

/**
 * Why a channel is on TCP.
 *
 * @param reason the kind of cause, for programs
 * @param message the cause and, where there is one, the cure, for people
 */
public record Fallback(FallbackReason reason, String message) {
    static @Nullable Fallback of(Status status) {
        Refusal refusal = status.refusal();
        return refusal == null ? null : new Fallback(FallbackReason.of(refusal.reason()), refusal.sentence());
    }
}
