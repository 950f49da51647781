package io.nettysmc.engine.simulation;

import io.nettysmc.engine.verbs.CompletionEvents;
import java.util.ArrayDeque;
import java.util.Queue;

/** The completion channel that all of a machine's queues share. */
final class SimulatedEvents implements CompletionEvents {
    final Queue<Long> fired = new ArrayDeque<>();
    private final int fd;

    SimulatedEvents(Machine machine) {
        fd = machine.open("completion event", () -> !fired.isEmpty());
    }

    @Override
    public int fd() {
        return fd;
    }

    @Override
    public long next() {
        return fired.isEmpty() ? NONE : fired.remove();
    }
}
