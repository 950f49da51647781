package io.nettysmc.channel;

import io.netty.channel.Channel;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoOps;
import io.netty.channel.IoRegistration;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.ThreadAwareExecutor;
import io.netty.util.internal.logging.InternalLogger;
import io.netty.util.internal.logging.InternalLoggerFactory;
import io.nettysmc.engine.Engine;
import io.nettysmc.engine.connection.Workspace;
import io.nettysmc.engine.rdma.RdmaSettings;
import io.nettysmc.engine.upgrade.Budget;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The {@link IoHandler} of the SMC transport. It wraps epoll's, so epoll's own channels, such as the datagram channel
 * of a DNS resolver, work on the same loops.
 */
public final class SmcIoHandler implements IoHandler {
    /** As Netty's default for a graceful shutdown. */
    private static final long DEFAULT_DRAIN_NANOS = TimeUnit.SECONDS.toNanos(15);

    private final ThreadAwareExecutor executor;
    private final IoHandler epoll;
    private final Engine engine;
    private final LoopDriver driver;
    /** Concurrent because anyone may cancel a registration. */
    private final Set<Registration> registrations = ConcurrentHashMap.newKeySet();

    /** Held while the engine has work of its own, since a loop with no registration may be suspended. */
    private @Nullable Future<IoRegistration> pin;

    private volatile long drainNanos = DEFAULT_DRAIN_NANOS;
    private boolean shuttingDown;
    private long shutdownStart;

    private SmcIoHandler(ThreadAwareExecutor executor, Budget budget, RdmaSettings rdma, long spinLimitNanos) {
        this.executor = executor;
        this.epoll = EpollIoHandler.newFactory().newHandler(executor);
        EpollSelector selector = new EpollSelector(epoll);
        this.engine = new Engine(selector, executor, budget, rdma);
        this.driver = new LoopDriver(engine.loop(), selector, spinLimitNanos);
    }

    /** Returns a factory with the default settings. */
    public static IoHandlerFactory newFactory() {
        return newFactory(new SmcIoHandlerConfig());
    }

    /** Returns a factory whose handlers share the limits in {@code config}. */
    public static IoHandlerFactory newFactory(SmcIoHandlerConfig config) {
        Smc.ensureAvailability();
        Budget budget = new Budget(config.limits());
        RdmaSettings rdma = config.rdmaSettings();
        long spinLimitNanos = config.spinLimitNanos();
        return new IoHandlerFactory() {
            @Override
            public IoHandler newHandler(ThreadAwareExecutor executor) {
                return new SmcIoHandler(executor, budget, rdma, spinLimitNanos);
            }

            @Override
            public boolean isChangingThreadSupported() {
                return true;
            }
        };
    }

    @Override
    public void initialize() {
        epoll.initialize();
    }

    @Override
    public int run(IoHandlerContext context) {
        int handled = driver.run(context);
        updatePin();
        return handled;
    }

    private void updatePin() {
        boolean needed = !shuttingDown && engine.isBusy();
        if (needed && pin == null && executor instanceof IoEventLoop loop) {
            pin = loop.register(new Pin());
        } else if (!needed && pin != null) {
            IoRegistration held = pin.getNow();
            pin = null;
            if (held != null) {
                held.cancel();
            }
        }
    }

    @Override
    public IoRegistration register(IoHandle handle) throws Exception {
        Registration registration =
                new Registration(handle, handle instanceof SmcIoHandle ? null : epoll.register(handle));
        registrations.add(registration);
        return registration;
    }

    @Override
    public void wakeup() {
        epoll.wakeup();
    }

    @Override
    public boolean isCompatible(Class<? extends IoHandle> handleType) {
        return SmcIoHandle.class.isAssignableFrom(handleType) || epoll.isCompatible(handleType);
    }

    /** Closes every channel. It is not passed on to epoll's handler, which would drop the engine's descriptors too. */
    @Override
    public void prepareToDestroy() {
        if (!shuttingDown) {
            shuttingDown = true;
            shutdownStart = System.nanoTime();
        }
        List.copyOf(registrations).forEach(Registration::close);
    }

    /** Waits for closed connections to deliver what they accepted, and frees everything. */
    @Override
    public void destroy() {
        try {
            prepareToDestroy();
            engine.workspace().hurry();
            Drain drain = new Drain(engine.workspace(), shutdownStart + drainNanos);
            while (drain.canBlock()) {
                driver.run(drain);
            }
            engine.close();
        } finally {
            epoll.destroy();
        }
    }

    /** Limits the wait in {@link #destroy}, counted from the start of the shutdown. Any thread. */
    void setDrainTimeout(long nanos) {
        drainNanos = Math.min(nanos, Long.MAX_VALUE / 2);
    }

    /** The SMC channels that are registered. */
    List<Channel> channels() {
        List<Channel> channels = new ArrayList<>();
        for (Registration registration : registrations) {
            if (registration.handle instanceof SmcIoHandle handle && handle.channel() != null) {
                channels.add(handle.channel());
            }
        }
        return Collections.unmodifiableList(channels);
    }

    /** An SMC channel's, whose attachment is the engine, or a stand-in for one of epoll's. */
    private final class Registration implements IoRegistration {
        private static final InternalLogger logger = InternalLoggerFactory.getInstance(SmcIoHandler.class);

        private final IoHandle handle;
        private final @Nullable IoRegistration delegate;

        Registration(IoHandle handle, @Nullable IoRegistration delegate) {
            this.handle = handle;
            this.delegate = delegate;
        }

        @Override
        @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
        public <T> T attachment() {
            return delegate != null ? delegate.attachment() : (T) engine;
        }

        @Override
        public long submit(IoOps ops) {
            if (delegate == null) {
                throw new UnsupportedOperationException("SMC channels take no IoOps");
            }
            return delegate.submit(ops);
        }

        @Override
        public boolean isValid() {
            return registrations.contains(this);
        }

        @Override
        public boolean cancel() {
            if (!registrations.remove(this)) {
                return false;
            }
            if (delegate != null) {
                delegate.cancel();
            } else if (executor.isExecutorThread(Thread.currentThread())) {
                updatePin();
            }
            return true;
        }

        void close() {
            try {
                handle.close();
            } catch (Exception e) {
                logger.debug("Failed to close {}", handle, e);
            }
            cancel();
        }
    }

    private static final class Pin implements SmcIoHandle {
        @Override
        public @Nullable Channel channel() {
            return null;
        }

        @Override
        public void close() {}
    }

    /** Stands in for the event loop, which runs no more tasks by the time it destroys its handler. */
    private record Drain(Workspace workspace, long at) implements IoHandlerContext {
        /** A timer may end the last connection early in a turn, which must then not go on to sleep. */
        @Override
        public boolean canBlock() {
            return workspace.isDraining() && delayNanos(System.nanoTime()) > 0;
        }

        @Override
        public long delayNanos(long now) {
            return Math.max(0, at - now);
        }

        @Override
        public long deadlineNanos() {
            return at & (Long.MAX_VALUE >> 1);
        }
    }
}
