package io.nettysmc.engine.simulation;

import io.nettysmc.engine.verbs.CompletionEvents;
import io.nettysmc.engine.verbs.Completions;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/** A completion queue, which raises one event for each arming. */
final class SimulatedCompletions implements Completions {
    private static final int BATCH = 32;

    private record Entry(long id, int status, int length) {}

    private final SimulatedAdapters adapters;
    private final long id;
    private final Queue<Entry> entries = new ArrayDeque<>();
    private final List<Entry> polled = new ArrayList<>();
    private boolean armedForAny;
    private boolean armedForSolicited;

    SimulatedCompletions(SimulatedAdapters adapters, long id) {
        this.adapters = adapters;
        this.id = id;
    }

    void add(long id, int status, int length, boolean solicited) {
        entries.add(new Entry(id, status, length));
        if (armedForAny || (armedForSolicited && (solicited || status != Completions.SUCCESS))) {
            armedForAny = false;
            armedForSolicited = false;
            adapters.events.fired.add(this.id);
        }
    }

    @Override
    public CompletionEvents events() {
        return adapters.events;
    }

    @Override
    public void arm(boolean solicitedOnly) throws IOException {
        adapters.world.preempt();
        adapters.mayFail("arm");
        armedForAny |= !solicitedOnly;
        armedForSolicited = true;
    }

    @Override
    public long id() {
        return id;
    }

    @Override
    public int poll() {
        adapters.world.preempt();
        polled.clear();
        while (polled.size() < BATCH && !entries.isEmpty()) {
            polled.add(entries.remove());
        }
        return polled.size();
    }

    @Override
    public long wrId(int index) {
        return polled.get(index).id;
    }

    @Override
    public int status(int index) {
        return polled.get(index).status;
    }

    @Override
    public int byteLength(int index) {
        return polled.get(index).length;
    }
}
