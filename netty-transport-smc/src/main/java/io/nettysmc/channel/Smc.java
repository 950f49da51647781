package io.nettysmc.channel;

import io.netty.channel.epoll.Epoll;
import io.netty.util.internal.PlatformDependent;
import io.nettysmc.engine.linux.Linux;
import org.jspecify.annotations.Nullable;

/** Tells whether the SMC transport can be used here, as {@link Epoll} does for epoll. */
public final class Smc {
    private static final @Nullable Throwable UNAVAILABILITY_CAUSE = probe();

    private Smc() {}

    private static @Nullable Throwable probe() {
        if (!"linux".equals(PlatformDependent.normalizedOs())) {
            return new UnsupportedOperationException("The SMC transport needs Linux, and this is "
                    + System.getProperty("os.name") + ". Use NIO where Smc.isAvailable() is false.");
        }
        if (!Epoll.isAvailable()) {
            return Epoll.unavailabilityCause();
        }
        try {
            Linux.probe();
            return null;
        } catch (LinkageError | RuntimeException e) {
            return e;
        }
    }

    /** Whether the transport's native libraries have loaded. RDMA is not needed for this. */
    public static boolean isAvailable() {
        return UNAVAILABILITY_CAUSE == null;
    }

    /**
     * Does nothing if the transport is available.
     *
     * @throws UnsatisfiedLinkError if it is not, with {@link #unavailabilityCause} as the cause
     */
    public static void ensureAvailability() {
        if (UNAVAILABILITY_CAUSE != null) {
            throw (Error) new UnsatisfiedLinkError("The SMC transport is unavailable: " + UNAVAILABILITY_CAUSE)
                    .initCause(UNAVAILABILITY_CAUSE);
        }
    }

    /** Why the transport is unavailable, or null if it is available. */
    public static @Nullable Throwable unavailabilityCause() {
        return UNAVAILABILITY_CAUSE;
    }
}
