package io.nettysmc.engine.loop;

import java.io.IOException;

/** Reports the events of descriptors: by epoll, or from a simulation in tests. */
public interface FdSelector {
    /** Epoll's event bits. */
    int READABLE = 0x001;

    int URGENT = 0x002;
    int WRITABLE = 0x004;
    int ERROR = 0x008;
    int HANG_UP = 0x010;
    int PEER_SHUT_DOWN = 0x2000;
    int EDGE_TRIGGERED = 0x8000_0000;

    /** Reports {@code events} on {@code fd}, and errors and hang-ups, until the watch is cancelled. */
    Watch watch(int fd, int events, Watcher watcher) throws IOException;

    /** Receives events on the loop. An event may be stale, so it proves nothing by itself. A watcher must not
     * throw, or the edges in the rest of its batch would never come again: {@link Loop#watch} sees to that. */
    @FunctionalInterface
    interface Watcher {
        void onEvents(int events);
    }

    /** A descriptor's place in the wait. */
    interface Watch {
        void change(int events) throws IOException;

        /** Call before closing the descriptor. */
        void cancel();
    }
}
