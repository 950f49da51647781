package io.nettysmc.engine.simulation;

import static io.nettysmc.engine.simulation.World.check;

import io.nettysmc.engine.loop.FdSelector;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.Loops;
import io.nettysmc.engine.stream.StreamContext;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BooleanSupplier;

/** One process with one event loop, which polls, sleeps and is woken as a real one is. */
final class Machine implements FdSelector {
    final Loop loop;
    final StreamContext streams;
    boolean dead;

    private final World world;
    private final String name;
    private final Map<Integer, FdSelector> descriptors = new HashMap<>();
    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private FdSelector kernel;
    private boolean asleep;
    private boolean ended;

    Machine(World world, String name) {
        this.world = world;
        this.name = name;
        loop = Loops.strictBut(World.InjectedError.class, this, this::execute, world::now);
        // Small records let a backlog span several.
        streams = new StreamContext(
                loop, ByteBuffer.allocateDirect(StreamContext.SCRATCH_SIZE), world.scale * world.pick(8, 100, 10_000));
        world.step(this, "jobs", () -> !dead && loop.work().hasJobs(), loop.work()::runJobs);
        world.step(
                this,
                "tasks",
                () -> !dead && !tasks.isEmpty(),
                () -> tasks.remove().run());
        world.step(
                this,
                "timers",
                () -> !dead && loop.work().hasTimers() && loop.work().nextDeadline() <= world.now(),
                () -> loop.work().runTimers(world.now()));
        world.step(this, "poll", () -> !dead && !asleep && loop.work().hasPollers(), this::poll);
    }

    private void poll() {
        if (!loop.work().poll() && !loop.work().hasJobs() && world.oneIn(2)) {
            asleep = loop.work().arm();
            if (!asleep) {
                loop.work().disarm();
            }
        }
    }

    /** Ends the loop's sleep, as must happen before each of this machine's steps. */
    void wakeUp() {
        if (asleep) {
            asleep = false;
            loop.work().disarm();
        }
    }

    private void execute(Runnable task) {
        if (ended) {
            throw new RejectedExecutionException();
        }
        tasks.add(task);
    }

    /** Runs the tasks that are left, and refuses more. */
    void endTasks() {
        ended = true;
        while (!tasks.isEmpty()) {
            tasks.remove().run();
        }
    }

    /** Returns the number of a simulated descriptor, which lies below that of any real one. */
    int open(FdSelector descriptor) {
        int fd = -descriptors.size() - 1;
        descriptors.put(fd, descriptor);
        return fd;
    }

    /** Returns the number of a descriptor that is readable while {@code ready} holds. */
    int open(String what, BooleanSupplier ready) {
        Watcher[] current = {null};
        world.step(
                this,
                what,
                () -> !dead && current[0] != null && ready.getAsBoolean(),
                () -> current[0].onEvents(READABLE));
        return open((fd, events, watcher) -> {
            current[0] = watcher;
            return new Cancellation(() -> current[0] = null);
        });
    }

    /** Has real descriptors watched too. */
    void useKernel(FdSelector real) {
        kernel = real;
    }

    @Override
    public Watch watch(int fd, int events, Watcher watcher) throws IOException {
        return descriptors.getOrDefault(fd, kernel).watch(fd, events, watcher);
    }

    void finish() {
        check(dead || !streams.isDraining(), this + " is still closing");
        streams.close();
        check(dead || (!loop.work().hasTimers() && !loop.work().hasJobs()), this + " leaks a timer or a job");
    }

    @Override
    public String toString() {
        return name;
    }

    /** A watch whose events never change. */
    record Cancellation(Runnable action) implements Watch {
        @Override
        public void change(int events) {
            throw new AssertionError("a descriptor's events were changed");
        }

        @Override
        public void cancel() {
            action.run();
        }
    }
}
