package io.nettysmc.engine.status;

import org.jspecify.annotations.Nullable;

/** Where a connection's bytes travel and, if by TCP, why. */
public record Status(StreamPath path, @Nullable Refusal refusal) {
    public static final Status NOT_YET =
            onTcp(new Refusal(Reason.NOT_YET, "The connection has not yet carried enough traffic for a move to pay."));
    public static final Status MOVING = onTcp(new Refusal(Reason.NOT_YET, "The connection is trying to move now."));
    public static final Status DISABLED = onTcp(new Refusal(Reason.DISABLED, "The UPGRADE option is OFF."));

    public static Status onTcp(Refusal why) {
        return new Status(StreamPath.TCP, why);
    }
}
