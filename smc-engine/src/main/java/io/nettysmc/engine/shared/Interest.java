package io.nettysmc.engine.shared;

import io.nettysmc.engine.loop.FdSelector;

/** The events that one selector wants of one socket. Under the lock of the socket's loop. */
final class Interest {
    final SharedSocket socket;
    final ReadyList list;

    /** Whether it is in the list. */
    boolean listed;

    private int mask;

    /** Whether it has news for a selector that asks only for edges. */
    private boolean edge;

    Interest(SharedSocket socket, ReadyList list) {
        this.socket = socket;
        this.list = list;
    }

    /** It counts as one of the list's while its mask is not 0. */
    void setMask(int events) {
        if (mask == 0) {
            list.onInterestAdded();
        }
        mask = events;
        if (events == 0) {
            list.onInterestRemoved();
        } else {
            onNews();
        }
    }

    void onNews() {
        edge = true;
        list.add(this);
    }

    /** What a wait would report now. */
    int events() {
        return mask == 0 || (!edge && (mask & FdSelector.EDGE_TRIGGERED) != 0) ? 0 : socket.events(mask);
    }

    int takeEvents() {
        int events = events();
        edge = false;
        return events;
    }
}
