package io.nettysmc.engine.loop;

import io.netty.channel.IoEvent;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoRegistration;
import io.netty.channel.epoll.EpollIoEvent;
import io.netty.channel.epoll.EpollIoHandle;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollIoOps;
import io.netty.channel.unix.FileDescriptor;
import io.netty.util.concurrent.ImmediateEventExecutor;
import java.io.IOException;

/** A {@link Selector} on a real epoll, for a test that turns the loop itself. */
public final class EpollWait implements Selector, AutoCloseable {
    private final IoHandler epoll = EpollIoHandler.newFactory().newHandler(ImmediateEventExecutor.INSTANCE);

    @Override
    public Watch watch(int fd, int events, Watcher watcher) throws IOException {
        IoRegistration registration;
        try {
            registration = epoll.register(new Handle(new FileDescriptor(fd), watcher));
        } catch (Exception e) {
            throw new IOException(e);
        }
        Watch watch = new Watch() {
            @Override
            public void change(int newEvents) {
                registration.submit(EpollIoOps.valueOf(newEvents));
            }

            @Override
            public void cancel() {
                registration.cancel();
            }
        };
        watch.change(events);
        return watch;
    }

    /** Sleeps until there are events or {@code nanos} have passed, and returns the number of events handled. */
    public int select(long nanos) {
        long deadline = System.nanoTime() + nanos;
        return epoll.run(new IoHandlerContext() {
            @Override
            public boolean canBlock() {
                return nanos > 0;
            }

            @Override
            public long delayNanos(long now) {
                return nanos;
            }

            @Override
            public long deadlineNanos() {
                return deadline;
            }
        });
    }

    @Override
    public void close() {
        epoll.destroy();
    }

    private record Handle(FileDescriptor fd, Watcher watcher) implements EpollIoHandle {
        @Override
        public void handle(IoRegistration registration, IoEvent event) {
            try {
                watcher.onEvents(((EpollIoEvent) event).ops().value());
            } catch (RuntimeException e) {
                throw new AssertionError(e); // Epoll's handler would only log it.
            }
        }

        @Override
        public void close() {}
    }
}
