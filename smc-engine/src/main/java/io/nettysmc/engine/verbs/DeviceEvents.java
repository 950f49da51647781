package io.nettysmc.engine.verbs;

import io.nettysmc.engine.linux.DaemonThreads;
import io.nettysmc.engine.linux.Epoll;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.status.Log;
import java.io.IOException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** The thread that waits for a device's {@link AsyncEvent}s. The device serves many loops, so none of them can. */
final class DeviceEvents implements AutoCloseable {
    private static final int READABLE = 1;
    private static final AsyncEvent LOST = new AsyncEvent(AsyncEvent.Type.DEVICE_FATAL, 0);

    private final Device device;
    private final Consumer<AsyncEvent> listener;
    private final Epoll epoll;
    private final Semaphore ended = new Semaphore(0);
    private volatile boolean closing;

    DeviceEvents(Device device, Consumer<AsyncEvent> listener) throws IOException {
        this.device = device;
        this.listener = listener;
        try (Rollback rollback = new Rollback()) {
            epoll = rollback.hold(new Epoll(), Epoll::close);
            epoll.add(device.eventFd(), READABLE, 0);
            new DaemonThreads("smc-rdma-events").newThread(this::run).start();
            rollback.commit();
        }
    }

    private void run() {
        try {
            while (!closing) {
                awaitEvents();
            }
        } catch (IOException e) {
            Log.debug(device.name() + " reports no more events: " + Log.describe(e));
            listener.accept(LOST);
        } finally {
            ended.release();
        }
    }

    private void awaitEvents() throws IOException {
        try {
            epoll.collect(Epoll.FOR_EVER);
            for (AsyncEvent event; (event = device.nextEvent()) != null; ) {
                listener.accept(event);
            }
        } catch (OutOfMemoryError e) {
            // A link that misses its event fails by its next completion or keep-alive.
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
        }
    }

    /** Once this returns, the thread no longer uses the device. */
    @Override
    public void close() {
        closing = true;
        epoll.signal();
        ended.acquireUninterruptibly();
        epoll.close();
    }
}
