package io.nettysmc.engine.verbs;

import io.nettysmc.engine.linux.DaemonThreads;
import io.nettysmc.engine.linux.Epoll;
import io.nettysmc.engine.linux.Pause;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.status.Log;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** The thread that waits for a device's events. The device serves many loops, so none of them can. */
final class DeviceEvents implements AutoCloseable {
    private static final int READABLE = 1;
    private static final Pause PAUSE = new Pause(TimeUnit.MILLISECONDS.toNanos(10));

    // struct ibv_async_event
    private static final int EVENT_SIZE = 16;
    private static final int ELEMENT = 0;
    private static final int TYPE = 8;

    private final ByteBuffer event = ByteBuffer.allocateDirect(EVENT_SIZE).order(ByteOrder.nativeOrder());
    private final Device device;
    private final Epoll epoll;
    private final Semaphore ended = new Semaphore(0);
    private volatile boolean closing;

    DeviceEvents(Device device) throws IOException {
        this.device = device;
        try (Rollback rollback = new Rollback()) {
            epoll = rollback.hold(new Epoll(), Epoll::close);
            int fd = Native.asyncFd(device.pointer);
            Native.setNonBlocking(fd);
            epoll.add(fd, READABLE, 0);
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
            Log.debug(device.name + " reports no more events: " + Log.describe(e));
            device.onFailure(DeviceFailure.DEVICE_FATAL, 0);
        } finally {
            ended.release();
        }
    }

    private void awaitEvents() throws IOException {
        try {
            epoll.collect(Epoll.FOR_EVER);
            while (Native.takeAsyncEvent(device.pointer, event)) {
                dispatchEvent();
            }
        } catch (OutOfMemoryError e) {
            // A link that misses its event fails by its next completion or keep-alive.
            PAUSE.take();
        }
    }

    /** The acknowledgement comes last, so that no new queue can have the address of the one that the event names. */
    private void dispatchEvent() {
        try {
            for (DeviceFailure failure : DeviceFailure.values()) {
                if (failure.code == event.getInt(TYPE)) {
                    device.onFailure(failure, event.getLong(ELEMENT));
                }
            }
        } finally {
            Native.ackAsyncEvent(event);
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
