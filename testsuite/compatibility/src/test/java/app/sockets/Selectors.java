package app.sockets;

import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.concurrent.TimeUnit;

/** Selectors that one channel may be registered with, all at once. Each is opened at its first use. */
final class Selectors {
    private final Selector[] selectors = new Selector[3];

    synchronized Selector get(int index) throws IOException {
        if (selectors[index] == null || !selectors[index].isOpen()) {
            selectors[index] = Selector.open();
        }
        return selectors[index];
    }

    /** Selects once, and returns the ready operations. It waits for ever if {@code millis} is negative. */
    int select(int index, SelectableChannel channel, int interest, long millis) throws IOException {
        Selector selector = get(index);
        SelectionKey old = channel.keyFor(selector);
        if (old != null && !old.isValid()) {
            selector.selectNow();
        }
        SelectionKey key = channel.register(selector, interest);
        selector.selectedKeys().clear();
        int count = millis == 0 ? selector.selectNow() : selector.select(Math.max(0, millis));
        return count == 0 ? 0 : key.readyOps();
    }

    /** Selects until all the {@code awaited} operations are ready. Others may be so before them. */
    int selectUntil(int index, SelectableChannel channel, int interest, int awaited) throws IOException {
        long start = System.nanoTime();
        int ready;
        do {
            ready = select(index, channel, interest, awaited == 0 ? 0 : -1);
        } while ((ready & awaited) != awaited && System.nanoTime() - start < TimeUnit.SECONDS.toNanos(20));
        return ready;
    }

    synchronized void cancel(SelectableChannel channel) {
        for (Selector selector : selectors) {
            SelectionKey key = selector == null ? null : channel.keyFor(selector);
            if (key != null) {
                key.cancel();
            }
        }
    }

    /** Lets go of cancelled keys. Only then does the JDK close a closed channel's descriptor. */
    synchronized void flush() throws IOException {
        for (Selector selector : selectors) {
            if (selector != null && selector.isOpen()) {
                selector.selectNow();
            }
        }
    }

    synchronized void close() throws IOException {
        for (Selector selector : selectors) {
            if (selector != null) {
                selector.close();
            }
        }
    }
}
