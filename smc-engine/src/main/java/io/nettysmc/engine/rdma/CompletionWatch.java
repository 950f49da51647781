package io.nettysmc.engine.rdma;

import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.loop.FdSelector;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.verbs.CompletionEvents;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One loop's wait for the completions of all its links on one device. */
final class CompletionWatch {
    private final Loop loop;
    private final CompletionEvents events;

    /** This is searched for each event. A map would box the queue's id, and the loop polls every link anyway. */
    private final List<Link> links = new ArrayList<>();

    private FdSelector.@Nullable Watch watch;

    CompletionWatch(Loop loop, CompletionEvents events) {
        this.loop = loop;
        this.events = events;
    }

    void add(Link link) throws IOException {
        links.add(link);
        if (watch == null) {
            watch = loop.watch(events.fd(), FdSelector.READABLE, new FaultScope(this::onFault), ready -> onReadable());
        }
    }

    /** Returns whether that was the last link. The descriptor is then no longer watched, and may be closed. */
    boolean remove(Link link) {
        links.remove(link);
        if (links.isEmpty() && watch != null) {
            watch.cancel();
            watch = null;
        }
        return links.isEmpty();
    }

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
