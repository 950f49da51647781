package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.rendezvous.Endpoints;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Counters;
import io.nettysmc.engine.status.Log;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.Status;
import io.nettysmc.engine.status.StreamPath;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import jdk.jfr.FlightRecorder;
import org.jspecify.annotations.Nullable;

/** Keeps one connection's {@link Status}, and tells the counters, the log and Flight Recorder of each change. */
final class StatusReporter {

    private static final int MAX_CAUSES = 256;
    private static final Set<String> LOGGED = ConcurrentHashMap.newKeySet();
    private static final boolean HAS_JFR =
            ModuleLayer.boot().findModule("jdk.jfr").isPresent();

    private volatile Status status = Status.NOT_YET;
    /** Those of the loop on which the connection is counted as open, if any. */
    private @Nullable Counters counters;

    private @Nullable Endpoints endpoints;

    Status status() {
        return status;
    }

    void enter(Counters target, Endpoints addresses) {
        endpoints = addresses;
        counters = target;
        countOpen(1);
    }

    void exit() {
        countOpen(-1);
        counters = null;
    }

    void onUpgraded(StreamPath path, long nanos) {
        change(new Status(path, null));
        if (counters != null) {
            counters.increment(Counter.UPGRADES);
            counters.add(Counter.UPGRADE_NANOS, nanos);
        }
    }

    void onRefused(Refusal why) {
        if (counters != null) {
            counters.increment(why.reason());
            if (status.path() != StreamPath.TCP) {
                counters.increment(Counter.RETURNS_TO_TCP);
            }
        }
        change(Status.onTcp(why));
        if (why.reason().isNoteworthy() && LOGGED.size() < MAX_CAUSES && LOGGED.add(why.sentence())) {
            Log.warn("A connection is not on a fast path (" + why.reason() + "): " + why.sentence()
                    + " This is logged once.");
        }
    }

    /** What gave refusals for {@code reason} is gone. */
    void onLifted(Reason reason) {
        Refusal latest = status.refusal();
        if (latest != null && latest.reason() == reason) {
            status = Status.NOT_YET;
        }
    }

    private void change(Status next) {
        // Loading an event class starts parts of the recorder, which a loop should not wait for unless it is in use.
        if (HAS_JFR && FlightRecorder.isInitialized() && endpoints != null) {
            PathEvent.emit(endpoints, status, next);
        }
        if (Log.isDebugEnabled() && endpoints != null) {
            log(endpoints, next);
        }
        countOpen(-1);
        status = next;
        countOpen(1);
    }

    /** A connection that fails again and again for one reason gets one line. */
    private void log(Endpoints ends, Status next) {
        Refusal before = status.refusal();
        Refusal why = next.refusal();
        if (before == null || why == null || before.reason() != why.reason()) {
            Log.debug(Endpoints.describe(ends.local()) + " to " + Endpoints.describe(ends.remote())
                    + (status.path() == next.path() ? " stays on " : " moved from " + status.path() + " to ")
                    + next.path()
                    + (why == null ? "" : " (" + why.reason() + "): " + why.sentence()));
        }
    }

    private void countOpen(int change) {
        if (counters != null) {
            Counter counter = switch (status.path()) {
                case TCP -> Counter.OPEN_ON_TCP;
                case SHARED_MEMORY -> Counter.OPEN_ON_SHARED_MEMORY;
                case RDMA -> Counter.OPEN_ON_RDMA;
            };
            counters.add(counter, change);
        }
    }
}
