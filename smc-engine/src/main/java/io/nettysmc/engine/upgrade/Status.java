package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.Route;
import org.jspecify.annotations.Nullable;

/** Where a connection's bytes travel and, if by TCP, why. */
public record Status(Route route, @Nullable Refusal refusal) {
    static final Status NOT_YET = onTcp(new Refusal(
            Reason.NOT_YET, "The connection has not yet carried enough traffic, or is looking for its peer."));
    static final Status DISABLED = onTcp(new Refusal(Reason.DISABLED, "The UPGRADE option is OFF."));

    static Status onTcp(Refusal why) {
        return new Status(Route.TCP, why);
    }
}
