package io.nettysmc.engine.loop;

/** Reusable work for the loop's next turn. Submitting a job that is already waiting does nothing. */
public final class Job {
    final FaultScope scope;
    final Runnable action;
    boolean waiting;

    public Job(FaultScope scope, Runnable action) {
        this.scope = scope;
        this.action = action;
    }
}
