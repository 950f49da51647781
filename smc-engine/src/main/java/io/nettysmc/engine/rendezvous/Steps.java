package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.linux.Disposal;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.loop.FdSelector;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.LoopTimer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;

/** The waits of one {@link Meeting}, which all end with it. Each runs a step on the loop. */
final class Steps {
    /** A piece of a meeting's work. */
    @FunctionalInterface
    interface Step {
        void run() throws IOException;
    }

    /** Slow work, which returns the step that follows it. */
    @FunctionalInterface
    interface SlowStep {
        Step run() throws IOException;
    }

    private final Loop loop;
    private final FaultScope scope;
    private final Consumer<IOException> onFailure;
    private final List<FdSelector.Watch> watches = new ArrayList<>();
    private final List<LoopTimer> timers = new ArrayList<>();
    private boolean cancelled;

    Steps(Loop loop, FaultScope scope, Consumer<IOException> onFailure) {
        this.loop = loop;
        this.scope = scope;
        this.onFailure = onFailure;
    }

    /** Runs {@code step} now, unless the meeting has ended. */
    void run(Step step) {
        try {
            if (!cancelled) {
                step.run();
            }
        } catch (IOException e) {
            onFailure.accept(e);
        }
    }

    /** Runs {@code step} whenever {@code fd} is readable. The descriptor must stay open until {@link #cancel}. */
    void whenReadable(int fd, Step step) throws IOException {
        try (Rollback rollback = new Rollback()) {
            watches.add(rollback.hold(
                    loop.watch(fd, FdSelector.READABLE, scope, events -> run(step)), FdSelector.Watch::cancel));
            rollback.commit();
        }
    }

    LoopTimer newTimer(Step step) {
        LoopTimer timer = new LoopTimer(scope, () -> run(step));
        timers.add(timer);
        return timer;
    }

    void schedule(LoopTimer timer, long nanos) {
        loop.schedule(timer, nanos);
    }

    /** Runs {@code slow} on another thread, unless this throws. It runs even if the meeting ends meanwhile. */
    void offLoop(SlowStep slow) {
        Disposal.run(() -> {
            Step next = outcomeOf(slow);
            try {
                loop.execute(scope, () -> run(next));
            } catch (RejectedExecutionException ignored) {
                // The loop has ended, and the meeting with it.
            }
        });
    }

    private static Step outcomeOf(SlowStep slow) {
        try {
            return slow.run();
        } catch (IOException | RuntimeException | Error e) {
            return () -> {
                throw e;
            };
        }
    }

    /** A second call does nothing. */
    void cancel() {
        cancelled = true;
        while (!watches.isEmpty()) {
            watches.remove(watches.size() - 1).cancel();
        }
        for (int i = 0; i < timers.size(); i++) {
            timers.get(i).cancel();
        }
    }
}
