package io.nettysmc.engine.loop;

/** A source of work that the loop finds by reading memory, and that must be armed to interrupt a sleep. */
public interface Poller {
    FaultScope scope();

    /** Takes what has arrived, submitting jobs for it, and returns whether there was anything. */
    boolean poll();

    /** Asks to be woken, by a descriptor or a timer, then looks once more. Returns false if that look found work. */
    boolean arm();

    /** Follows every {@link #arm}, once the loop is awake again. */
    void disarm();
}
