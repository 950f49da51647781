package io.nettysmc.engine.upgrade;

import org.jspecify.annotations.Nullable;

/** A share of a {@link Budget}, held by one loop until it is released. */
public final class Lease implements Runnable {
    private @Nullable Runnable giveBack;
    private @Nullable Lease joined;

    Lease(Runnable giveBack) {
        this.giveBack = giveBack;
    }

    /** Makes {@code other} end with this one. It allocates nothing, so it cannot lose either. */
    Lease and(Lease other) {
        joined = other;
        return this;
    }

    /** Gives the share back. A second call does nothing. */
    public void release() {
        if (giveBack != null) {
            giveBack.run();
            giveBack = null;
        }
        if (joined != null) {
            joined.release();
        }
    }

    /** As {@link #release}, for the packages that know no budget. */
    @Override
    public void run() {
        release();
    }
}
