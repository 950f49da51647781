package io.nettysmc.channel;

import io.nettysmc.engine.SmcEngine;
import org.jspecify.annotations.Nullable;

/** Tells whether the SMC transport can be used here, as Netty's {@code Epoll} does for epoll. */
public final class Smc {
    private static final String NO_NATIVE = "io.netty.transport.noNative";
    private static final @Nullable Throwable UNAVAILABILITY_CAUSE = probe();

    private Smc() {}

    private static @Nullable Throwable probe() {
        if (!"Linux".equals(System.getProperty("os.name"))) {
            return new UnsupportedOperationException("The SMC transport needs Linux, and this is "
                    + System.getProperty("os.name") + ". Use NIO where Smc.isAvailable() is false.");
        }
        if (Boolean.getBoolean(NO_NATIVE)) {
            return new UnsupportedOperationException(
                    "Native transports are turned off. Remove -D" + NO_NATIVE + "=true.");
        }
        try {
            NettyRelease.check();
            SmcEngine.load(new NettyLog());
            NettyEpoll.isAvailable(); // Settled here, since finding out reads files, which a loop should not.
            return null;
        } catch (LinkageError | RuntimeException e) {
            return e;
        }
    }

    /**
     * Whether this is Linux, Netty is one release of 4.2, and the native library has loaded. Neither RDMA nor Netty's
     * epoll library is needed for this.
     */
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
            throw (Error)
                    new UnsatisfiedLinkError("The SMC transport is unavailable: " + UNAVAILABILITY_CAUSE.getMessage())
                            .initCause(UNAVAILABILITY_CAUSE);
        }
    }

    /** Why the transport is unavailable, or null if it is available. */
    public static @Nullable Throwable unavailabilityCause() {
        return UNAVAILABILITY_CAUSE;
    }
}
