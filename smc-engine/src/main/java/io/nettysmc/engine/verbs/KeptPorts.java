package io.nettysmc.engine.verbs;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The result of the last scan. A scan opens every device, of which a host may have dozens, so it is repeated only when
 * the network interfaces hint at a change. Any thread.
 */
final class KeptPorts {
    /** A device's tables follow its interface with a lag, so a scan this soon after a change may have missed it. */
    static final long SETTLING_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** No interface hints at a new LID, for one. */
    static final long LONGEST_NANOS = TimeUnit.SECONDS.toNanos(30);

    interface Scan {
        Ports run() throws IOException;
    }

    private final Scan scan;
    private @Nullable Object interfaces;
    private @Nullable Ports ports;
    private long changedAt;
    private long scannedAt;

    KeptPorts(Scan scan) {
        this.scan = scan;
    }

    /** {@code currentInterfaces} equals the last call's unless they have changed. */
    synchronized Ports get(Object currentInterfaces, long now) throws IOException {
        if (!currentInterfaces.equals(interfaces)) {
            interfaces = currentInterfaces;
            changedAt = now;
        }
        if (ports == null || scannedAt - changedAt < SETTLING_NANOS || now - scannedAt >= LONGEST_NANOS) {
            ports = scan.run();
            scannedAt = now;
        }
        return ports;
    }
}
