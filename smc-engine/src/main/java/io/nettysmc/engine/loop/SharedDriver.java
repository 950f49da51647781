package io.nettysmc.engine.loop;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.linux.Epoll;
import io.nettysmc.engine.linux.Pause;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Runs a loop on the threads that wait for it. The first to come is the <b>leader</b>, and takes the turns: it polls,
 * spins and sleeps as a loop's own thread would. So no other thread stands between a lone reader and its ring. Later
 * ones are <b>followers</b>, and spin by yielding or sleep until they are woken. If followers are left without a
 * leader, or nobody has come for a while, a background thread leads until it is relieved.
 *
 * <p>Every method is called under the {@link LoopLock}, which the waits release while they sleep or yield.
 */
public final class SharedDriver {
    /** Every so many calls, a thread that never waits sees whether the loop has gone without a turn for long. */
    private static final int CALLS_PER_CHECK = 64;

    private static final long MAX_TURN_INTERVAL_NANOS = 1_000_000;
    private static final Pause PAUSE = new Pause(10_000_000);

    private final Loop loop;
    private final LoopWork work;
    private final EpollSelector selector;
    private final LoopLock lock;
    private final TaskQueue tasks;
    private final Executor executor;
    private final Turn turn = new Turn();
    private final LoopDriver driver;
    private final FollowerSpin followerSpin;
    private final Runnable backgroundWork = this::leadInBackground;

    private @Nullable Waiter leader;
    private boolean leaderHasNews;
    private int numFollowers;
    private int numWaiters;

    /** Whether the leader is asleep, and if it has timers, when the first is due. */
    private boolean asleep;

    private boolean sleepsOnTimer;
    private long timerDeadline;

    private boolean backgroundCalled;
    private @Nullable Waiter background;

    /** Whether a thread of the application's would take the turns if the background thread left. */
    private boolean relieved;

    private boolean stopped;
    private long numTurns;
    private int numCalls;
    private int numWaits;
    private int waitsAtLastCall;
    private long turnsAtLastCall;
    private long lastCheckedCall;

    /** {@code executor} provides the background thread. */
    public SharedDriver(
            Loop loop, EpollSelector selector, long spinLimitNanos, LoopLock lock, TaskQueue tasks, Executor executor) {
        this.loop = loop;
        this.work = loop.work();
        this.selector = selector;
        this.lock = lock;
        this.tasks = tasks;
        this.executor = executor;
        this.driver = new LoopDriver(loop, turn, spinLimitNanos);
        this.followerSpin = new FollowerSpin(loop, lock, spinLimitNanos);
        loop.lock = lock;
    }

    /**
     * Waits until {@code waiter} has its result or its time is up, or the driver has been stopped. If it can lead, it
     * takes at least one turn. Returns whether it was the leader at the end.
     *
     * @param onRing whether the result would come by a ring, so that a spin can find it
     */
    public boolean await(Waiter waiter, boolean onRing) throws IOException {
        numWaits++;
        boolean alone = ++numWaiters == 1;
        boolean leadsAlone = alone && waiter.canSleepOnLoop();
        boolean spins = onRing && !(leadsAlone && leader == null);
        try {
            boolean over = spins && followerSpin.run(waiter, alone);
            relieved = over || leadsAlone;
            return !over && leadOrFollow(waiter);
        } finally {
            numWaiters--;
            if (spins) {
                followerSpin.onWaitOver();
            }
        }
    }

    private boolean leadOrFollow(Waiter waiter) throws IOException {
        if (leader != null && !asleep) {
            // The leader has yielded, and may not get a core for long.
            work.poll();
            work.runJobs();
        }
        while (!stopped) {
            if (leader == null && waiter.canSleepOnLoop()) {
                lead(waiter);
                return true;
            }
            if (waiter.lookAgain() || follow(waiter)) {
                break;
            }
        }
        return false;
    }

    private void lead(Waiter waiter) {
        leader = waiter;
        try {
            leaderHasNews = waiter.lookAgain(); // Then the turn must not wait.
            do {
                takeTurn();
                leaderHasNews = false;
            } while (!stopped && !waiter.lookAgain());
        } finally {
            leader = null;
            if (numFollowers > 0) {
                callBackground();
            }
        }
    }

    private void takeTurn() {
        numTurns++;
        try {
            tasks.runAll();
            driver.run(turn);
        } catch (Throwable t) {
            // The wait itself has failed, so no scope is told. The pause keeps a lasting cause from flooding the log.
            loop.report(t);
            lock.unlock();
            try {
                PAUSE.take();
            } finally {
                lock.lock();
            }
        }
    }

    /** Sleeps once, and returns whether the wait is over. */
    private boolean follow(Waiter waiter) throws IOException {
        waiter.prepareSleep(null);
        if (waiter.tryFallAsleep()) {
            waiter.follows = this;
            addFollower();
            try {
                sleepUnlocked(waiter, null, waiter.nanosLeft(System.nanoTime()));
            } finally {
                stopFollowing(waiter);
            }
        }
        return waiter.lookAgain();
    }

    private int sleepUnlocked(Waiter waiter, @Nullable Epoll epoll, long nanos) throws IOException {
        lock.unlock();
        try {
            return waiter.sleep(epoll, nanos);
        } finally {
            waiter.onAwake();
            lock.lock();
        }
    }

    private void stopFollowing(Waiter waiter) {
        if (waiter.follows == this) {
            waiter.follows = null;
            removeFollower();
        }
    }

    /** A thread that is about to wait elsewhere needs this loop to be led, until {@link #removeFollower}. */
    public void addFollower() {
        numFollowers++;
        callBackground();
    }

    public void removeFollower() {
        numFollowers--;
    }

    /** Makes a waiter look again, whichever loop it waits on. */
    public void wake(Waiter waiter) {
        if (waiter == leader && !asleep) {
            leaderHasNews = true; // Most often it is the caller, and needs no atomic instruction.
        } else {
            stopFollowing(waiter);
            lock.wake(waiter);
        }
    }

    /**
     * Follows a call into the engine that was no wait, and sees to the work that it has left.
     *
     * @param rearm whether the call may have undone what a sleeping leader asked of the pollers
     */
    public void afterCall(boolean rearm) {
        if (asleep) {
            // The timers come last, since arming may set one.
            if (work.hasJobs() || (rearm && !work.arm()) || hasEarlierTimer()) {
                lock.wake(requireNonNull(leader));
            }
        } else if (leader == null && work.hasJobs()) {
            work.runJobs();
        }
        if (++numCalls % CALLS_PER_CHECK == 0) {
            relieved |= numWaits == waitsAtLastCall;
            waitsAtLastCall = numWaits;
            long now = System.nanoTime();
            if (numTurns != turnsAtLastCall) {
                lastCheckedCall = now;
            } else if (now - lastCheckedCall > MAX_TURN_INTERVAL_NANOS) {
                tryTurn();
                lastCheckedCall = now;
            }
            turnsAtLastCall = numTurns;
        }
    }

    private boolean hasEarlierTimer() {
        return work.hasTimers() && (!sleepsOnTimer || work.nextDeadline() - timerDeadline < 0);
    }

    /** Takes one turn that does not wait, unless there is a leader. */
    public void tryTurn() {
        if (leader == null && !stopped) {
            lead(new ThreadWaiter(() -> true, 0, /* interruptible= */ false));
        }
    }

    /** Has a background thread lead, unless somebody else does by the time it comes. */
    public void callBackground() {
        if (leader == null && !backgroundCalled && !stopped) {
            try {
                executor.execute(backgroundWork);
                backgroundCalled = true;
            } catch (RuntimeException | OutOfMemoryError ignored) {
                // The process can have no more threads now. Whoever notices that no turns are taken tries again.
            }
        }
    }

    private void leadInBackground() {
        lock.lock();
        try {
            backgroundCalled = false;
            if (leader == null && !stopped) {
                relieved = false;
                background = new ThreadWaiter(() -> relieved && numFollowers == 0, Waiter.FOR_EVER, false);
                lead(background);
            }
        } finally {
            background = null;
            lock.unlock();
        }
    }

    public boolean hasLeader() {
        return leader != null;
    }

    public long numTurns() {
        return numTurns;
    }

    /** Ends the leader's wait, and lets nobody lead again. Returns whether it has left, so that the loop may close. */
    public boolean stop() {
        stopped = true;
        if (leader != null) {
            lock.wake(leader);
        }
        return leader == null;
    }

    /** The leader's side of {@link LoopDriver}. */
    private final class Turn implements Tasks, Waits {
        @Override
        public boolean canBlock() {
            Waiter current = requireNonNull(leader);
            return !leaderHasNews
                    && current.canBlock()
                    && tasks.isEmpty()
                    && !(current == background && current.hasResult());
        }

        @Override
        public long delayNanos(long now) {
            return requireNonNull(leader).nanosLeft(now);
        }

        @Override
        public int selectNow() {
            Waiter current = requireNonNull(leader);
            try {
                current.prepareSleep(selector.epoll);
                return selector.dispatch(current.sleep(selector.epoll, 0));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public int select(Tasks unused, LoopWork loopWork) {
            Waiter current = requireNonNull(leader);
            if (!canBlock()) {
                return selectNow();
            }
            try {
                current.prepareSleep(selector.epoll);
                return selector.dispatch(sleep(current));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private int sleep(Waiter current) throws IOException {
            sleepsOnTimer = work.hasTimers();
            timerDeadline = sleepsOnTimer ? work.nextDeadline() : 0;
            tasks.sleeper = current;
            asleep = true;
            try {
                return tasks.isEmpty() && current.tryFallAsleep()
                        ? sleepUnlocked(current, selector.epoll, EpollSelector.nanosUntilDue(this, work))
                        : 0;
            } finally {
                asleep = false;
                tasks.sleeper = null;
            }
        }

        @Override
        public void beforePolls() {
            lock.giveWay();
        }

        @Override
        public void yieldCore() {
            lock.unlock();
            try {
                Waits.super.yieldCore();
            } finally {
                lock.lock();
            }
        }
    }
}
