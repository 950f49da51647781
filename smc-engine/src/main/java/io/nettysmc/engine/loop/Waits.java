package io.nettysmc.engine.loop;

/** The places at which the thread that runs a turn looks at descriptors, or lets other threads run. */
interface Waits {
    /** Handles the descriptors that are ready, without waiting. Returns their number. */
    int selectNow();

    /** As {@link #selectNow}, but first sleeps while {@code tasks} allow it and no timer of {@code work} is due. */
    int select(Tasks tasks, LoopWork work);

    /** Precedes each step of a spin that keeps the core. */
    default void beforePolls() {}

    /** Offers the core to another thread. */
    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on what the scheduler does.
    default void yieldCore() {
        Thread.yield();
    }
}
