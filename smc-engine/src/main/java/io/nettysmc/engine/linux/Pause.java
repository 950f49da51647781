package io.nettysmc.engine.linux;

import java.util.concurrent.locks.LockSupport;

/**
 * A sleep that needs no heap, for a thread that must outlive an {@link OutOfMemoryError}. Make it ahead of its use: the
 * JVM finds even a JDK class by calling this class's loader, the first time, and that call allocates.
 */
public final class Pause {
    private final long nanos;

    public Pause(long nanos) {
        this.nanos = nanos;
        LockSupport.parkNanos(0); // This returns at once, with the class found.
    }

    /** Ends early if the thread is interrupted or unparked. */
    public void take() {
        LockSupport.parkNanos(nanos);
    }
}
