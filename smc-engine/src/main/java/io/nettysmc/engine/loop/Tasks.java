package io.nettysmc.engine.loop;

/** The work that a loop's thread has besides the engine's, which limits how long the engine may spin or sleep. */
public interface Tasks {
    /** What {@link #delayNanos} returns when no task is scheduled. */
    long NONE = Long.MAX_VALUE;

    /** Whether no task is waiting. Whoever adds one from another thread wakes the loop afterwards. */
    boolean canBlock();

    /** The time from {@code now}, as {@link System#nanoTime} gave it, until the next scheduled task. */
    long delayNanos(long now);
}
