package io.nettysmc.channel;

import io.netty.channel.Channel;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoEventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.util.concurrent.EventExecutorChooserFactory;
import io.netty.util.concurrent.Future;
import java.util.Iterator;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The short form of {@code new MultiThreadIoEventLoopGroup(SmcIoHandler.newFactory())}. Its loops can also list their
 * channels, and they keep to the time-out of {@link #shutdownGracefully(long, long, TimeUnit)} while closed connections
 * deliver their last bytes, where other groups allow 15 seconds.
 */
public final class SmcEventLoopGroup extends MultiThreadIoEventLoopGroup {
    /** Creates a group with Netty's default number of threads. */
    public SmcEventLoopGroup() {
        this(0);
    }

    /** Creates a group with {@code threads} threads, or Netty's default number for 0. */
    public SmcEventLoopGroup(int threads) {
        this(threads, new SmcIoHandlerConfig());
    }

    /** Creates a group with the given settings. */
    public SmcEventLoopGroup(int threads, SmcIoHandlerConfig config) {
        super(threads, SmcIoHandler.newFactory(config));
    }

    /** Creates a group with the given settings, whose threads come from {@code threadFactory}. */
    public SmcEventLoopGroup(int threads, ThreadFactory threadFactory, SmcIoHandlerConfig config) {
        super(threads, threadFactory, SmcIoHandler.newFactory(config));
    }

    /** Creates a group with the given settings, executor (null for the default) and way of choosing loops. */
    public SmcEventLoopGroup(
            int threads,
            @Nullable Executor executor,
            EventExecutorChooserFactory chooserFactory,
            SmcIoHandlerConfig config) {
        super(threads, executor, chooserFactory, SmcIoHandler.newFactory(config));
    }

    @Override
    protected IoEventLoop newChild(Executor executor, IoHandlerFactory factory, Object... args) {
        return new SmcEventLoop(this, executor, factory);
    }

    private static final class SmcEventLoop extends SingleThreadIoEventLoop {
        SmcEventLoop(IoEventLoopGroup parent, Executor executor, IoHandlerFactory factory) {
            super(parent, executor, factory);
        }

        private SmcIoHandler handler() {
            return (SmcIoHandler) ioHandler();
        }

        @Override
        public Future<?> shutdownGracefully(long quietPeriod, long timeout, TimeUnit unit) {
            if (!isShuttingDown()) {
                handler().setDrainTimeout(unit.toNanos(timeout));
            }
            return super.shutdownGracefully(quietPeriod, timeout, unit);
        }

        @Override
        public int registeredChannels() {
            return handler().channels().size();
        }

        @Override
        public Iterator<Channel> registeredChannelsIterator() {
            return handler().channels().iterator();
        }
    }
}
