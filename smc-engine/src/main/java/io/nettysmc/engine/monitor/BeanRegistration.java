package io.nettysmc.engine.monitor;

import io.nettysmc.engine.status.Log;
import org.jspecify.annotations.Nullable;

/**
 * Registers the {@link StatusBean}. To start JMX fixes the choice of the MBean server and of the log manager, which a
 * program may make late. So the agent waits until the program or a JMX client has started it. One thread uses this.
 */
final class BeanRegistration {
    private final boolean mayStartJmx;
    /** Null while JMX has not started. */
    private @Nullable Runnable undo;

    BeanRegistration(boolean mayStartJmx) {
        this.mayStartJmx = mayStartJmx;
    }

    /** Registers the bean if that is due. Returns false if it must be called again. */
    boolean tryRegister() {
        if (undo == null) {
            try {
                undo = StatusBean.register(mayStartJmx);
            } catch (LinkageError | RuntimeException e) {
                undo = () -> {};
                Log.debug("There is no status MXBean: " + e);
            }
        }
        return undo != null;
    }

    void close() {
        if (undo != null) {
            undo.run();
        }
    }
}
