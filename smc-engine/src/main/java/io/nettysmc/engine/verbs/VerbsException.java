package io.nettysmc.engine.verbs;

import java.io.IOException;

/** A verbs call failed. */
public final class VerbsException extends IOException {
    private static final long serialVersionUID = 1L;
    private static final int EPERM = 1;
    private static final int ENOMEM = 12;

    static final int EOPNOTSUPP = 95;

    private final String call;
    private final int errno;

    /** Called by {@code verbs.c}. */
    VerbsException(String call, int errno, String description) {
        super(call + " failed: " + description + " (errno " + errno + ")");
        this.call = call;
        this.errno = errno;
    }

    public String call() {
        return call;
    }

    public int errno() {
        return errno;
    }

    /**
     * Whether memory could not be locked, which usually means that {@link Verbs#memlockLimit} is too low. Adapters lock
     * the memory of their queues too, not only that of regions.
     */
    public boolean isMemlockFailure() {
        boolean locks = call.equals("ibv_reg_mr") || call.equals("ibv_create_cq") || call.equals("ibv_create_qp");
        return locks && (errno == ENOMEM || errno == EPERM);
    }
}
