package io.nettysmc.channel;

import io.netty.channel.Channel;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoOps;
import io.netty.channel.IoRegistration;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.ThreadAwareExecutor;
import io.nettysmc.engine.SmcEngine;
import io.nettysmc.engine.SmcLoop;
import io.nettysmc.engine.status.Log;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The {@link IoHandler} of the SMC transport. Other channels, such as the datagram channel of a DNS resolver, work on
 * the same loops: NIO's, and epoll's where Netty's epoll transport is available.
 */
public final class SmcIoHandler implements IoHandler {
    /** As Netty's default for a graceful shutdown. */
    private static final long DEFAULT_DRAIN_NANOS = TimeUnit.SECONDS.toNanos(15);

    private final ThreadAwareExecutor executor;
    private final SmcLoop loop;
    private final List<OtherTransport> otherTransports = OtherTransport.available();

    /** Concurrent because anyone may cancel a registration. */
    private final Set<Registration> registrations = ConcurrentHashMap.newKeySet();

    /** Held while the engine has work of its own, since a loop with no registration may be suspended. */
    private @Nullable Future<IoRegistration> pin;

    /** A transport gets its entry when the first of its channels is registered. */
    private final Map<OtherTransport, OtherChannels> others = new HashMap<>();

    private final EventLoopTasks tasks = new EventLoopTasks();

    private volatile long drainNanos = DEFAULT_DRAIN_NANOS;
    private boolean shuttingDown;
    private long shutdownStart;

    private SmcIoHandler(ThreadAwareExecutor executor, SmcEngine engine) {
        this.executor = executor;
        try {
            this.loop = engine.newLoop(executor, () -> executor.isExecutorThread(Thread.currentThread()));
        } catch (IOException e) {
            throw NettyErrors.unchecked(e);
        }
    }

    /** Returns a factory with the default settings. */
    public static IoHandlerFactory newFactory() {
        return newFactory(new SmcIoHandlerConfig());
    }

    /** Returns a factory whose handlers share the limits in {@code config}. */
    public static IoHandlerFactory newFactory(SmcIoHandlerConfig config) {
        Smc.ensureAvailability();
        SmcEngine engine = config.newEngine();
        return new IoHandlerFactory() {
            @Override
            public IoHandler newHandler(ThreadAwareExecutor executor) {
                return new SmcIoHandler(executor, engine);
            }

            /** Overrides a method that the first releases of 4.2 lack. */
            @SuppressWarnings({"UnusedMethod", "EffectivelyPrivate", "MissingOverride"})
            public boolean isChangingThreadSupported() {
                return true;
            }
        };
    }

    /** Does nothing: a loop needs no more than its construction. */
    @Override
    public void initialize() {}

    @Override
    public int run(IoHandlerContext context) {
        tasks.use(context);
        int handled = loop.run(tasks);
        try {
            tasks.reportActiveTime(loop.takeActiveNanos());
            updatePin();
        } catch (OutOfMemoryError ignored) {
            // Even a call through a method handle may allocate, and this would end the loop. The next turn tries again.
        }
        return handled;
    }

    private void updatePin() {
        boolean needed = !shuttingDown && loop.isBusy();
        if (needed && pin == null && executor instanceof IoEventLoop eventLoop) {
            pin = eventLoop.register(new SmcIoHandle(null));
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
                new Registration(handle, handle instanceof SmcIoHandle ? null : registerOther(handle));
        registrations.add(registration);
        return registration;
    }

    private IoRegistration registerOther(IoHandle handle) throws Exception {
        OtherTransport transport = transportOf(handle.getClass())
                .orElseThrow(() -> new IllegalArgumentException(
                        "IoHandle of type " + handle.getClass().getName() + " not supported"));
        return others.computeIfAbsent(transport, absent -> new OtherChannels(transport, loop, executor))
                .register(handle);
    }

    private Optional<OtherTransport> transportOf(Class<? extends IoHandle> handleType) {
        return otherTransports.stream()
                .filter(transport -> transport.isCompatible(handleType))
                .findFirst();
    }

    @Override
    public void wakeup() {
        loop.wakeUp();
    }

    @Override
    public boolean isCompatible(Class<? extends IoHandle> handleType) {
        return SmcIoHandle.class.isAssignableFrom(handleType)
                || transportOf(handleType).isPresent();
    }

    /** Closes every channel. */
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
            loop.close(shutdownStart + drainNanos);
        } finally {
            others.values().forEach(OtherChannels::destroy);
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
            if (registration.handle instanceof SmcIoHandle handle && handle.channel != null) {
                channels.add(handle.channel);
            }
        }
        return Collections.unmodifiableList(channels);
    }

    /** An SMC channel's registration, whose attachment is the engine's loop, or a wrapper of another transport's. */
    private final class Registration implements IoRegistration {

        private final IoHandle handle;
        private final @Nullable IoRegistration delegate;

        Registration(IoHandle handle, @Nullable IoRegistration delegate) {
            this.handle = handle;
            this.delegate = delegate;
        }

        @Override
        @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
        public <T> T attachment() {
            return delegate != null ? delegate.attachment() : (T) loop;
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
                Log.debug("Failed to close " + handle + ": " + e);
            }
            cancel();
        }
    }
}
