package io.nettysmc.engine.monitor;

import io.nettysmc.engine.status.Log;
import org.jspecify.annotations.Nullable;

/**
 * Registers the {@link StatusBean} once the program or a JMX client has started JMX. To start it here would fix the
 * choice of the MBean server and of the log manager, which a program may make late. One thread uses it.
 */
final class BeanRegistration {
    private static final int RETRY_MILLIS = 1000;

    /** Null while JMX has not started. */
    private @Nullable Runnable undo;

    /** Registers the bean if that is due. Returns the milliseconds until the next call, or -1 if none is needed. */
    int attempt() {
        if (undo == null) {
            try {
                undo = StatusBean.registerIfJmxRuns();
            } catch (LinkageError | RuntimeException e) {
                undo = () -> {};
                Log.debug("There is no status MXBean: " + e);
            }
        }
        return undo == null ? RETRY_MILLIS : -1;
    }

    void close() {
        if (undo != null) {
            undo.run();
        }
    }
}
