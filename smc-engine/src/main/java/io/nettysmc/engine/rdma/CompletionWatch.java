package io.nettysmc.engine.rdma;

import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.loop.FdSelector;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.Poller;
import io.nettysmc.engine.verbs.CompletionEvents;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the completions of one loop's links on one device. It polls the busy links, and waits for the events of the
 * rest, so that quiet links cost nothing. A loop that always polls looks at one quiet link in each turn instead.
 */
final class CompletionWatch implements Poller {
    private final Loop loop;
    private final CompletionEvents events;
    private final FaultScope scope = new FaultScope(this::onFault);

    /** This is searched for each event. A map would box the queue's id. */
    private final List<Link> links = new ArrayList<>();

    /**
     * The links that are polled, and any that have ceased to be since the last poll. Only that removes them, so a link
     * may come or go in the middle of one.
     */
    private final ArrayList<Link> busy = new ArrayList<>();

    private FdSelector.@Nullable Watch watch;
    private int nextQuiet;

    CompletionWatch(Loop loop, CompletionEvents events) {
        this.loop = loop;
        this.events = events;
    }

    void add(Link link) throws IOException {
        links.add(link);
        busy.ensureCapacity(busy.size() + links.size()); // A link must be able to become busy when the heap is full.
        if (watch == null) {
            watch = loop.watch(events.fd(), FdSelector.READABLE, scope, ready -> onReadable());
            loop.addPoller(this);
        }
    }

    /** Returns whether that was the last link. The descriptor is then no longer watched, and may be closed. */
    boolean remove(Link link) {
        links.remove(link);
        if (links.isEmpty() && watch != null) {
            watch.cancel();
            watch = null;
            loop.removePoller(this);
        }
        return links.isEmpty();
    }

    void onBusy(Link link) {
        if (!busy.contains(link)) {
            busy.add(link);
        }
    }

    @Override
    public FaultScope scope() {
        return scope;
    }

    @Override
    public boolean poll() {
        boolean found = false;
        for (int i = 0; i < busy.size(); ) {
            Link link = busy.get(i);
            if (link.isPolled()) {
                found |= link.poll();
                i++;
            } else {
                busy.remove(i);
            }
        }
        return (loop.alwaysPolls() && pollOneQuietLink()) || found;
    }

    private boolean pollOneQuietLink() {
        if (links.isEmpty()) {
            return false;
        }
        nextQuiet = nextQuiet + 1 < links.size() ? nextQuiet + 1 : 0;
        Link link = links.get(nextQuiet);
        return !link.isPolled() && link.pollNow();
    }

    @Override
    public boolean arm() {
        boolean idle = true;
        for (int i = 0; i < busy.size(); i++) {
            idle &= busy.get(i).arm();
        }
        return idle;
    }

    @Override
    public void disarm() {}

    private void onReadable() {
        try {
            for (long queue; (queue = events.next()) != CompletionEvents.NONE; ) {
                onFired(queue);
            }
        } catch (IOException e) {
            List.copyOf(links).forEach(link -> link.fail(e));
        }
    }

    private void onFired(long queue) {
        for (int i = 0; i < links.size(); i++) {
            if (links.get(i).completions.id() == queue) {
                links.get(i).onCompletionEvent();
            }
        }
    }

    /** An event may have been taken and not passed on, so each link looks for itself. */
    private void onFault(Throwable cause) {
        links.forEach(Link::onCompletionEvent);
    }
}
