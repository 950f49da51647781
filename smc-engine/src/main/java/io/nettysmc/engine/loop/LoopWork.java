package io.nettysmc.engine.loop;

/**
 * The jobs, timers and pollers that a {@link Loop} has been given, for whoever runs its turns: the {@link LoopDriver},
 * or a simulation. It belongs to the loop's thread.
 */
public final class LoopWork {
    final JobQueue jobs = new JobQueue();
    /** Replaced, never changed, so that a poller may come or go in the middle of a poll. */
    Poller[] pollers = {};

    private final TimerHeap timers;
    private final FaultBoundary faults;

    LoopWork(TimerHeap timers, FaultBoundary faults) {
        this.timers = timers;
        this.faults = faults;
    }

    public boolean hasJobs() {
        return jobs.size() > 0;
    }

    /** Runs the jobs that are waiting now, and returns their number. Those that they submit wait for the next turn. */
    public int runJobs() {
        int count = jobs.size();
        Job job;
        for (int i = 0; i < count && (job = jobs.poll()) != null; i++) {
            job.waiting = false;
            try {
                job.action.run(); // A call site of its own lets the JIT compiler inline a connection's work.
            } catch (Throwable t) {
                faults.fail(job.scope, t);
            }
        }
        return count;
    }

    public boolean hasTimers() {
        return !timers.isEmpty();
    }

    /** When the first timer is due, on this loop's clock. There must be one. */
    public long nextDeadline() {
        return timers.first().deadline;
    }

    public void runTimers(long now) {
        while (hasTimers() && nextDeadline() - now <= 0) {
            LoopTimer timer = timers.first();
            timer.cancel();
            faults.run(timer.scope, timer.action);
        }
    }

    public boolean hasPollers() {
        return pollers.length > 0;
    }

    /** See {@link Poller#poll}. */
    public boolean poll() {
        boolean found = false;
        for (Poller poller : pollers) {
            try {
                found |= poller.poll();
            } catch (Throwable t) {
                faults.fail(poller.scope(), t);
            }
        }
        return found;
    }

    /** Arms every poller, and returns whether the loop may sleep. */
    public boolean arm() {
        boolean idle = true;
        for (Poller poller : pollers) {
            try {
                idle &= poller.arm();
            } catch (Throwable t) {
                faults.fail(poller.scope(), t);
            }
        }
        return idle && !hasJobs();
    }

    public void disarm() {
        for (Poller poller : pollers) {
            try {
                poller.disarm();
            } catch (Throwable t) {
                faults.fail(poller.scope(), t);
            }
        }
    }
}
