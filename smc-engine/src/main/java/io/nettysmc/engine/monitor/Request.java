package io.nettysmc.engine.monitor;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** What the status command asks, by name. The process words the answer. */
enum Request {
    TEXT,
    ALL,
    JSON,
    OFF,
    ON;

    /** Begins an answer that tells of a failure. */
    static final String FAILED = "!";

    private static final long RETURN_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    boolean setsSwitch() {
        return this == OFF || this == ON;
    }

    String answer(Monitor monitor) {
        return switch (this) {
            case TEXT -> ReportText.brief(new Reporter(monitor).report());
            case ALL -> ReportText.whole(new Reporter(monitor).report());
            case JSON -> Json.of(new Reporter(monitor).report());
            case OFF -> switchOff(monitor);
            case ON -> {
                monitor.setSwitchedOff(false);
                yield "Upgrades are allowed. Connections move again as they carry traffic.";
            }
        };
    }

    private static String switchOff(Monitor monitor) {
        monitor.setSwitchedOff(true);
        long deadline = System.nanoTime() + RETURN_NANOS;
        while (monitor.isSwitchedOff() && monitor.countOnFabric(false) > 0 && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(LOOK_NANOS);
        }
        long late = monitor.countOnFabric(false);
        long spared = monitor.countOnFabric(true);
        if (!monitor.isSwitchedOff()) {
            return FAILED + "Another command has allowed upgrades again meanwhile.";
        }
        if (late > 0) {
            return FAILED + "Upgrades are off, but connections are still on a fabric: " + late
                    + ". Each returns to TCP once its event loop and, on RDMA, its peer run.";
        }
        return "Upgrades are off, and every connection is on TCP"
                + (spared == 0 ? "." : ", but for those that require a fabric: " + spared + '.');
    }
}
