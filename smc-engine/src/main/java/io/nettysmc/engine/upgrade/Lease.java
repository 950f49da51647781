package io.nettysmc.engine.upgrade;

import org.jspecify.annotations.Nullable;

/** A share of a {@link Budget}, held by one loop until it is released. */
public final class Lease {
    private @Nullable Runnable giveBack;

    Lease(Runnable giveBack) {
        this.giveBack = giveBack;
    }

    /** Gives the share back. A second call does nothing. */
    public void release() {
        if (giveBack != null) {
            giveBack.run();
            giveBack = null;
        }
    }
}
