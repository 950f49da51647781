package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.rendezvous.Endpoints;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.Status;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import org.jspecify.annotations.Nullable;

/** A Flight Recorder event. This class cannot be loaded on a runtime without {@code jdk.jfr}. */
@Name("io.nettysmc.DataPath")
@Label("SMC Data Path")
@Description("A connection changed its path, or tried to and stayed on TCP")
@Category({"Netty", "SMC"})
@StackTrace(false)
final class PathEvent extends Event {
    @Label("Local Address")
    @Nullable
    String localAddress;

    @Label("Remote Address")
    @Nullable
    String remoteAddress;

    @Label("Previous Path")
    @Nullable
    String previousPath;

    @Label("Path")
    @Nullable
    String path;

    @Label("Reason")
    @Nullable
    String reason;

    @Label("Message")
    @Nullable
    String message;

    static void emit(Endpoints endpoints, Status previous, Status next) {
        PathEvent event = new PathEvent();
        if (!event.shouldCommit()) {
            return;
        }
        event.localAddress = Endpoints.describe(endpoints.local());
        event.remoteAddress = Endpoints.describe(endpoints.remote());
        event.previousPath = previous.path().name();
        event.path = next.path().name();
        Refusal why = next.refusal();
        if (why != null) {
            event.reason = why.reason().name();
            event.message = why.sentence();
        }
        event.commit();
    }
}
