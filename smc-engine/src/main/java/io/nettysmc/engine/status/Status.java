package io.nettysmc.engine.status;

import org.jspecify.annotations.Nullable;

/** Where a connection's bytes travel and, if by TCP, why. */
public record Status(StreamPath path, @Nullable Refusal refusal) {
    public static final Status NOT_YET = onTcp(new Refusal(
            Reason.NOT_YET, "The connection has not yet carried enough traffic, or is looking for its peer."));
    public static final Status DISABLED = onTcp(new Refusal(Reason.DISABLED, "The UPGRADE option is OFF."));

    public static final Status SWITCHED_OFF = onTcp(
            new Refusal(Reason.DISABLED, "The kill switch is thrown. Allow upgrades again with status PID --on."));

    public static Status onTcp(Refusal why) {
        return new Status(StreamPath.TCP, why);
    }
}
