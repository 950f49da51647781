package io.nettysmc.channel;

import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoOps;
import io.netty.channel.IoRegistration;
import io.netty.util.concurrent.ThreadAwareExecutor;
import io.nettysmc.engine.SmcLoop;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.status.Log;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Runs another transport's channels, such as a DNS resolver's, on an SMC loop. Their own handler serves them, but never
 * waits: the loop watches the same descriptors for the same events, and runs the handler when one is ready. The agent's
 * {@code AppEpoll} looks for this class's name on the stack.
 */
final class OtherChannels implements IoHandlerContext {
    private static final AtomicBoolean WARNED = new AtomicBoolean();

    private final OtherTransport transport;
    private final SmcLoop loop;
    private final ThreadAwareExecutor executor;
    private final IoHandler handler;
    private final Runnable submitHandler;

    OtherChannels(OtherTransport transport, SmcLoop loop, ThreadAwareExecutor executor) {
        this.transport = transport;
        this.loop = loop;
        this.executor = executor;
        this.handler = transport.factory().get().newHandler(executor);
        this.submitHandler = loop.newJob(() -> handler.run(this));
        handler.initialize();
    }

    IoRegistration register(IoHandle handle) throws Exception {
        int fd = transport.descriptor().applyAsInt(handle);
        if (!WARNED.get() && InetSocket.isTcp(fd) && !WARNED.getAndSet(true)) {
            Log.warn("A TCP channel of another transport (" + handle.getClass().getName() + ") was registered on an SMC"
                    + " event loop, and will stay on TCP. Use SmcSocketChannel and SmcServerSocketChannel with these"
                    + " loops. This is logged once.");
        }
        return new Registration(fd, handler.register(handle));
    }

    void destroy() {
        handler.destroy();
    }

    @Override
    public boolean canBlock() {
        return false;
    }

    @Override
    public long delayNanos(long now) {
        return 0;
    }

    @Override
    public long deadlineNanos() {
        return -1;
    }

    private final class Registration implements IoRegistration {
        private final IoRegistration delegate;
        private final SmcLoop.Watch watch;

        Registration(int fd, IoRegistration delegate) {
            this.watch = loop.newWatch(fd, submitHandler);
            this.delegate = delegate;
        }

        @Override
        @SuppressWarnings("TypeParameterUnusedInFormals")
        public <T> T attachment() {
            return delegate.attachment();
        }

        @Override
        public long submit(IoOps ops) {
            long result = delegate.submit(ops);
            onLoop(() -> watchFor(isValid() ? transport.events().applyAsInt(ops) : 0));
            return result;
        }

        @Override
        public boolean isValid() {
            return delegate.isValid();
        }

        @Override
        public boolean cancel() {
            onLoop(() -> {
                watchFor(0);
                submitHandler.run(); // The JDK closes a socket only when its selector next runs.
            });
            return delegate.cancel();
        }

        private void onLoop(Runnable task) {
            if (executor.isExecutorThread(Thread.currentThread())) {
                task.run();
            } else {
                executor.execute(task);
            }
        }

        private void watchFor(int events) {
            try {
                watch.setEvents(events);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
