package io.nettysmc.engine.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;

/** An executor whose tasks are steps of the world. */
final class SimulatedThreads implements Executor {
    /** The tasks that are submitted from now on stay in a slow call, until {@link #resume}. */
    boolean holding;

    private final List<Runnable> tasks = new ArrayList<>();
    private final List<Runnable> held = new ArrayList<>();
    private final boolean single;
    private boolean atOnce;

    SimulatedThreads(World world, Machine machine, String name, boolean single) {
        this.single = single;
        world.step(
                machine + "'s " + name,
                "work",
                () -> !machine.dead && !tasks.isEmpty(),
                () -> tasks.remove(single ? 0 : world.between(0, tasks.size() - 1))
                        .run());
    }

    @Override
    public void execute(Runnable task) {
        if (atOnce) {
            task.run();
        } else {
            (holding || (single && !held.isEmpty()) ? held : tasks).add(task);
        }
    }

    int numHeld() {
        return held.size();
    }

    void resume() {
        holding = false;
        tasks.addAll(held);
        held.clear();
    }

    /** For the end, when the world takes no more steps. */
    void runAtOnce() {
        resume();
        while (!tasks.isEmpty()) {
            tasks.remove(0).run();
        }
        atOnce = true;
    }
}
