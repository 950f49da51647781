package io.nettysmc.engine.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/** The clock, the random numbers and the scheduler. All that can happen is a step, and chance picks the next one. */
final class World {
    /** Far more than any scenario needs, so reaching it means that something spins. */
    private static final int MAX_STEPS = 400_000;

    /** An error that a simulated adapter throws, where the engine expects at worst an IOException. */
    static final class InjectedError extends OutOfMemoryError {
        private static final long serialVersionUID = 1L;
    }

    /** What a step may do. */
    interface Action {
        void run() throws Exception;
    }

    private record Step(Object thread, String name, BooleanSupplier enabled, Action action, int weight) {}

    /** What all sizes are multiplied by. Real fabrics have no rings below 16 KiB. */
    final int scale;

    private final SplittableRandom random;
    private final List<String> trace;
    private final List<Step> steps = new ArrayList<>();
    private final List<Step> timeouts = new ArrayList<>();
    private final List<Runnable> cleanUps = new ArrayList<>();
    private final int preemptionOdds;

    /** The thread whose step is running, and the one that it has interrupted. */
    private Object running;

    private Object preempted;
    /** Whether the adapters' calls fail now and then. */
    boolean hasFaults;

    /** Whether an {@link InjectedError} has been thrown, after which a connection may fail, but not silently. */
    boolean hasThrown;

    /** Whether a scenario has broken a link on purpose. */
    boolean hasBrokenLink;

    private long now;
    private int taken;

    /** Creates a world that describes its steps in {@code trace}, unless that is null. */
    World(long seed, int scale, List<String> trace) {
        this.scale = scale;
        this.random = new SplittableRandom(seed);
        this.trace = trace;
        this.preemptionOdds = pick(2, 8, 1000);
    }

    long now() {
        return now;
    }

    void advance(long nanos) {
        now += nanos;
    }

    boolean oneIn(int odds) {
        return random.nextInt(odds) == 0;
    }

    /** From {@code least} to {@code most}, both included. */
    int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    int pick(int... values) {
        return values[random.nextInt(values.length)];
    }

    <T> T pick(List<T> values) {
        return values.get(random.nextInt(values.size()));
    }

    void log(Object who, Object what, long value) {
        if (trace != null) {
            trace.add(String.format("%8.1f ms  %s: %s %d", now / 1e6, who, what, value));
        }
    }

    /** Adds a step. Each gets a speed of its own, so that in some worlds it lags far behind the others. */
    void step(Object thread, String name, BooleanSupplier enabled, Action action) {
        steps.add(new Step(thread, name, enabled, action, pick(1, 8, 8, 64)));
    }

    /** Adds a step that is taken only when no other can be. */
    void timeout(Object thread, String name, BooleanSupplier enabled, Action action) {
        timeouts.add(new Step(thread, name, enabled, action, 1));
    }

    /** Takes steps until none is left, without moving the clock. */
    void settle() {
        Step step;
        while ((step = choose(steps)) != null || (step = choose(timeouts)) != null) {
            take(step);
        }
    }

    /** Lets time pass, from one timer of these machines to the next. */
    void pass(long nanos, List<Machine> machines) {
        long end = now + nanos;
        while (now < end) {
            long next = end;
            for (Machine machine : machines) {
                next = !machine.dead && machine.loop.work().hasTimers()
                        ? Math.min(next, machine.loop.work().nextDeadline())
                        : next;
            }
            now = Math.max(now, next);
            settle();
        }
    }

    /** Lets other threads run in the middle of the current step. Call it wherever a real one could interleave. */
    void preempt() {
        if (running == null || preempted != null || !oneIn(preemptionOdds)) {
            return;
        }
        preempted = running;
        Step step;
        for (int left = between(1, 6); left > 0 && (step = choose(steps)) != null; left--) {
            take(step);
        }
        running = preempted;
        preempted = null;
    }

    /** Runs {@code action} with no preemption. */
    void atomically(Action action) throws Exception {
        running = null;
        action.run();
    }

    /** Whether another step is half done, so that only the running thread's own state may be touched. */
    boolean isPreempting() {
        return preempted != null;
    }

    private Step choose(List<Step> candidates) {
        Step chosen = null;
        int total = 0;
        for (int i = 0; i < candidates.size(); i++) {
            Step step = candidates.get(i);
            if (step.thread != preempted && step.enabled.getAsBoolean()) {
                total += step.weight;
                chosen = random.nextInt(total) < step.weight ? step : chosen;
            }
        }
        return chosen;
    }

    private void take(Step step) {
        log(step.thread, step.name, ++taken);
        check(taken < MAX_STEPS, "a busy loop");
        running = step.thread;
        try {
            if (step.thread instanceof Machine machine) {
                machine.wakeUp();
            }
            step.action.run();
        } catch (Exception e) {
            throw new AssertionError(step.thread + " threw in " + step.name + ": " + e, e);
        }
        running = null;
    }

    void atEnd(Runnable cleanUp) {
        cleanUps.add(cleanUp);
    }

    void end() {
        cleanUps.forEach(Runnable::run);
    }

    static void check(boolean condition, String failure) {
        if (!condition) {
            throw new AssertionError(failure);
        }
    }
}
