package io.nettysmc.engine.shared;

import io.nettysmc.engine.linux.Epoll;
import io.nettysmc.engine.linux.ForeignEpoll;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import org.jspecify.annotations.Nullable;

/** The sockets of one loop that may have events for one selector. Under that loop's lock. */
final class ReadyList {
    final SharedSelector selector;
    final SharedLoop loop;

    /** Whether the selector's thread is waiting on another loop, and this one counts it as a follower. */
    boolean followed;

    private final ArrayList<Interest> listed = new ArrayList<>();
    private int numInterests;

    /** The loop's epoll instance, while it is nested in the selector's. */
    private @Nullable Epoll nested;

    ReadyList(SharedSelector selector, SharedLoop loop) {
        this.selector = selector;
        this.loop = loop;
    }

    void onInterestAdded() {
        // Even on a full heap, a socket can then report its failure.
        listed.ensureCapacity(listed.size() + numInterests + 1);
        numInterests++;
    }

    void onInterestRemoved() {
        numInterests--;
    }

    boolean hasInterests() {
        return numInterests > 0;
    }

    /** Has the selector's wait, now or next, ask the socket for its events. */
    void add(Interest interest) {
        if (!interest.listed) {
            listed.add(interest);
            interest.listed = true;
        }
        if (selector.waiter.isWaiting() && interest.events() != 0) {
            selector.waiter.onNews(this);
        }
    }

    /** Drops the sockets that have no events, and returns whether any is left. */
    boolean keepReady() {
        int kept = 0;
        for (int i = 0; i < listed.size(); i++) {
            Interest interest = listed.get(i);
            interest.listed = interest.events() != 0;
            if (interest.listed && kept++ != i) {
                listed.set(kept - 1, interest);
            }
        }
        while (listed.size() > kept) {
            listed.remove(listed.size() - 1);
        }
        return kept > 0;
    }

    /** Appends events to the {@code count} in the array at {@code address}, and returns the new count. */
    int collect(long address, int count, int capacity) {
        int total = count;
        int asked = 0;
        for (; asked < listed.size() && total < capacity; asked++) {
            Interest interest = listed.get(asked);
            int events = interest.takeEvents();
            if (events != 0) {
                ForeignEpoll.putEvent(address, total++, events, interest.socket.fd);
            }
        }
        if (asked < listed.size()) {
            Collections.rotate(listed, -asked); // Those that found no room come first next time.
        }
        return total;
    }

    /** Has the selector's sleep end when the loop's {@code epoll} has events, or with null no longer. */
    void nest(@Nullable Epoll epoll) throws IOException {
        if (nested != epoll) {
            if (epoll != null) {
                if (loop.nestedIn != null) {
                    loop.nestedIn.nest(null);
                }
                selector.kernel.nest(epoll);
            } else if (nested != null) {
                selector.kernel.unnest(nested);
            }
            nested = epoll;
            loop.nestedIn = epoll == null ? null : this;
        }
    }
}
