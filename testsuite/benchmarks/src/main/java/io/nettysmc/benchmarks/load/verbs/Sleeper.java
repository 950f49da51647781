package io.nettysmc.benchmarks.load.verbs;

import io.netty.channel.IoEvent;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoRegistration;
import io.netty.channel.epoll.EpollIoHandle;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollIoOps;
import io.netty.channel.unix.FileDescriptor;
import io.netty.util.concurrent.ImmediateEventExecutor;
import io.nettysmc.engine.verbs.CompletionEvents;
import io.nettysmc.engine.verbs.Completions;
import java.io.IOException;

/**
 * Sleeps until a message may have come. The queue is armed again before the next poll, so a later one always raises an
 * event. Netty's epoll handler is used only to wait on a descriptor, which the JDK cannot do.
 */
final class Sleeper implements Waiter, EpollIoHandle, IoHandlerContext {
    private final IoHandler epoll = EpollIoHandler.newFactory().newHandler(ImmediateEventExecutor.INSTANCE);
    private final Completions completions;
    private final FileDescriptor events;

    Sleeper(Completions completions) throws IOException {
        this.completions = completions;
        events = new FileDescriptor(completions.events().fd());
        try {
            epoll.register(this).submit(EpollIoOps.EPOLLIN);
        } catch (Exception e) {
            throw new IOException("Cannot wait for completions", e);
        }
        completions.arm(true);
    }

    @Override
    public void await() throws IOException {
        do {
            epoll.run(this);
        } while (completions.events().next() == CompletionEvents.NONE);
        completions.arm(true);
    }

    @Override
    public FileDescriptor fd() {
        return events;
    }

    @Override
    public void handle(IoRegistration registration, IoEvent event) {}

    @Override
    public void close() {}

    @Override
    public boolean canBlock() {
        return true;
    }

    @Override
    public long delayNanos(long now) {
        return Long.MAX_VALUE;
    }

    /** Netty's value for none. */
    @Override
    public long deadlineNanos() {
        return -1;
    }
}
