package io.nettysmc.engine.loop;

/** Reusable work for the loop's next turn. Submitting a job that is already waiting does nothing. */
public final class Job {
    final Owner owner;
    final Runnable action;
    boolean waiting;

    public Job(Owner owner, Runnable action) {
        this.owner = owner;
        this.action = action;
    }
}
