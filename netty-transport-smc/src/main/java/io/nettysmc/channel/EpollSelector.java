package io.nettysmc.channel;

import io.netty.channel.IoEvent;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoRegistration;
import io.netty.channel.epoll.EpollIoEvent;
import io.netty.channel.epoll.EpollIoHandle;
import io.netty.channel.epoll.EpollIoOps;
import io.netty.channel.unix.FileDescriptor;
import io.netty.util.internal.logging.InternalLogger;
import io.netty.util.internal.logging.InternalLoggerFactory;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.Selector;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** Puts the engine's descriptors into epoll's wait, unseen by the event loop, and waits there. */
final class EpollSelector implements Selector {
    private static final InternalLogger logger = InternalLoggerFactory.getInstance(EpollSelector.class);

    private final IoHandler epoll;
    private final Wait wait = new Wait();

    EpollSelector(IoHandler epoll) {
        this.epoll = epoll;
    }

    @Override
    public Watch watch(int fd, int events, Watcher watcher) throws IOException {
        Descriptor descriptor = new Descriptor(fd, watcher);
        try {
            descriptor.change(events);
        } catch (IOException e) {
            descriptor.cancel();
            throw e;
        }
        return descriptor;
    }

    /** Handles the descriptors that are ready, without waiting. Returns their number. */
    int selectNow() {
        wait.context = null;
        wait.timers = null;
        return epoll.run(wait);
    }

    /** As {@link #selectNow}, but first sleeps while {@code context} allows it and no timer of {@code loop} is due. */
    int select(IoHandlerContext context, Loop loop) {
        wait.context = context;
        wait.timers = loop.hasTimers() ? loop : null;
        return epoll.run(wait);
    }

    /** Whether to measure the time spent in handlers, which costs two readings of the clock. */
    void setTimed(boolean timed) {
        wait.timed = timed;
    }

    /** The time spent in handlers since the last call. */
    long takeActiveNanos() {
        long nanos = wait.activeNanos;
        wait.activeNanos = 0;
        return nanos;
    }

    /** What epoll's handler is told about the loop. */
    private static final class Wait implements IoHandlerContext {
        @Nullable
        IoHandlerContext context;

        @Nullable
        Loop timers;

        boolean timed;
        long activeNanos;

        @Override
        public boolean canBlock() {
            return context != null && context.canBlock();
        }

        @Override
        public long delayNanos(long now) {
            long own = timers == null ? Long.MAX_VALUE : Math.max(0, timers.nextDeadline() - now);
            return context == null || context.deadlineNanos() == -1 ? own : Math.min(own, context.delayNanos(now));
        }

        /** Epoll only compares this with its last value, to see whether its timer must be set again. */
        @Override
        public long deadlineNanos() {
            long theirs = context == null ? -1 : context.deadlineNanos();
            return timers == null ? theirs : (timers.nextDeadline() * 31 + theirs) & (Long.MAX_VALUE >> 1);
        }

        @Override
        public void reportActiveIoTime(long nanos) {
            activeNanos += nanos;
        }

        @Override
        public boolean shouldReportActiveIoTime() {
            return timed;
        }
    }

    private final class Descriptor implements EpollIoHandle, Watch {
        private final FileDescriptor fd;
        private final Watcher watcher;
        private final IoRegistration registration;

        Descriptor(int fd, Watcher watcher) throws IOException {
            this.fd = new FileDescriptor(fd);
            this.watcher = watcher;
            try {
                this.registration = epoll.register(this);
            } catch (Exception e) {
                throw new IOException("Failed to register a descriptor with epoll", e);
            }
        }

        @Override
        public FileDescriptor fd() {
            return fd;
        }

        @Override
        public void change(int events) throws IOException {
            try {
                // Epoll's handler forgets a descriptor whose mask is empty, and cannot take it back.
                registration.submit(EpollIoOps.valueOf(events | ERROR));
            } catch (UncheckedIOException e) {
                throw e.getCause();
            }
        }

        @Override
        public void cancel() {
            registration.cancel();
        }

        @Override
        public void handle(IoRegistration ignored, IoEvent event) {
            try {
                watcher.onEvents(((EpollIoEvent) event).ops().value());
            } catch (RuntimeException e) {
                // Epoll's handler would drop the rest of its batch, whose edges never come again, and sleep a second.
                logger.warn("Unexpected exception in the SMC transport.", e);
            }
        }

        /** Never called: the engine closes its own descriptors. */
        @Override
        public void close() {}
    }
}
