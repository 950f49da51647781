package io.nettysmc.engine.shared;

import io.nettysmc.engine.loop.ThreadWaiter;
import io.nettysmc.engine.status.StreamPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** The selectors and the threads that wait for one socket. Under its loop's lock. */
final class Readiness {
    private final SharedSocket socket;
    private final SharedLoop loop;
    private final List<Interest> interests = new ArrayList<>(1);
    private final List<ThreadWaiter> threads = new ArrayList<>(0);

    Readiness(SharedSocket socket, SharedLoop loop) {
        this.socket = socket;
        this.loop = loop;
    }

    /** The socket may have become ready for something. */
    void onNews() {
        for (int i = 0; i < interests.size(); i++) {
            interests.get(i).onNews();
        }
        for (int i = 0; i < threads.size(); i++) {
            if (threads.get(i).hasResult()) {
                loop.driver.wake(threads.get(i));
            }
        }
    }

    /** Blocks until {@code condition} holds, which it can come to do only before {@link #onNews}. */
    void await(BooleanSupplier condition, long timeoutNanos, boolean interruptible) throws IOException {
        if (!condition.getAsBoolean()) {
            // The call that now waits may have set a timer, of which a leader that is asleep knows nothing.
            loop.driver.afterCall(socket.path == StreamPath.RDMA);
        }
        if (!condition.getAsBoolean()) {
            ThreadWaiter waiter = new ThreadWaiter(condition, timeoutNanos, interruptible);
            threads.add(waiter);
            try {
                loop.await(waiter, socket.path != StreamPath.TCP);
            } finally {
                threads.remove(waiter);
            }
        }
    }

    /** Has {@code selector} report the events of {@code mask}, or none for 0. */
    void setInterest(SharedSelector selector, int mask) {
        Interest interest = null;
        for (int i = interests.size() - 1; i >= 0; i--) {
            if (interests.get(i).list.selector == selector) {
                interest = mask == 0 ? interests.remove(i) : interests.get(i);
            }
        }
        if (interest == null && mask != 0) {
            interest = new Interest(socket, selector.listFor(loop));
            interests.add(interest);
        }
        if (interest != null) {
            interest.setMask(mask);
        }
    }

    /** No selector reports the socket any more. */
    void clearInterests() {
        while (!interests.isEmpty()) {
            interests.remove(interests.size() - 1).setMask(0);
        }
    }
}
