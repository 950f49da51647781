package io.nettysmc.testsuite.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.ChannelInputShutdownReadComplete;
import io.netty.channel.socket.ChannelOutputShutdownEvent;
import io.netty.channel.socket.ChannelOutputShutdownException;
import io.netty.channel.socket.SocketChannel;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.DataPathEvent;
import io.nettysmc.channel.SmcSocketChannel;
import io.nettysmc.testsuite.support.Sequence;
import io.nettysmc.testsuite.support.Waiting;
import java.io.IOException;
import java.io.Serializable;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * One end of a connection, which notes all that the application can see there, for comparison with epoll. Its
 * operations, unlike those of {@code support.End}, must run on the event loop: wrap them in {@link #run}.
 */
final class End extends SimpleChannelInboundHandler<ByteBuf> {
    static final String PENDING = "pending";
    static final String OK = "ok";

    private static final int READ_SIZE = 16 * 1024;

    /** Something that the pipeline heard, after {@code received} bytes. */
    record Event(String name, long received) implements Serializable {
        @Override
        public String toString() {
            return name + '@' + received;
        }
    }

    /** What has happened so far. The outcomes are those of the operations' promises, in the order of the calls. */
    record View(long received, List<Event> events, List<String> outcomes) implements Serializable {
        List<String> names() {
            return events.stream().map(Event::name).toList();
        }

        boolean has(String event) {
            return names().contains(event);
        }

        boolean isClosed() {
            return has("unregistered");
        }
    }

    final SocketChannel channel;

    /** Runs after each {@code channelRead}. */
    volatile Runnable onRead = () -> {};

    volatile Runnable onWritabilityChanged = () -> {};

    /** The last fabric that the channel was on, or else TCP. */
    volatile DataPath bestPath = DataPath.TCP;

    // Guarded by this.
    private final List<Event> events = new ArrayList<>();
    private final List<String> outcomes = new ArrayList<>();
    private long received;

    private final Sequence output = new Sequence();
    private final Sequence input = new Sequence();

    /** The bytes that {@link #read} has asked for and not yet got. */
    private int demand;

    End(SocketChannel channel) {
        this.channel = channel;
        channel.config().setRecvByteBufAllocator(new DemandAllocator());
        channel.pipeline().addLast(this);
    }

    /** Runs {@code operations} as one task of the event loop, and waits for it. */
    void run(Runnable operations) {
        Waiting.await(channel.eventLoop().submit(operations));
    }

    /** Holds the loop of {@code peer} meanwhile, so that when it reacts is not left to chance. */
    void runWhileHolding(End peer, Runnable operations) {
        Semaphore held = new Semaphore(0);
        Semaphore done = new Semaphore(0);
        peer.channel.eventLoop().execute(() -> {
            held.release();
            done.acquireUninterruptibly();
        });
        try {
            run(() -> {
                held.acquireUninterruptibly();
                operations.run();
            });
        } finally {
            done.release();
        }
    }

    /** The next bytes of the {@link Sequence}, on the heap if their number is odd. */
    ByteBuf next(int length) {
        ByteBuf buffer = length % 2 == 0
                ? channel.alloc().directBuffer(length)
                : channel.alloc().heapBuffer(length);
        return buffer.writeBytes(output.next(length));
    }

    ChannelFuture write(int length) {
        return track(channel.write(next(length)));
    }

    ChannelFuture send(int length) {
        ChannelFuture future = write(length);
        channel.flush();
        return future;
    }

    /** With autoRead off, calls {@code read()} until exactly {@code length} more bytes have come, however split. */
    void read(int length) {
        if (mayRead()) {
            demand += channel.config().isAutoRead() ? 0 : length;
            channel.read();
        }
    }

    void setAutoRead(boolean on) {
        if (mayRead() && on != channel.config().isAutoRead()) {
            demand = 0;
            channel.config().setAutoRead(on);
        }
    }

    /**
     * Netty 4.2.21's epoll channel fails with ENOENT if it is asked to read once its input has ended. It is not asked,
     * and so stands for a channel that ignores the request.
     */
    private boolean mayRead() {
        return channel instanceof SmcSocketChannel || !view().has("input drained");
    }

    void shutdownOutput() {
        track(channel.shutdownOutput());
    }

    void close() {
        track(channel.close());
    }

    void reset() {
        if (channel.isOpen()) {
            channel.config().setSoLinger(0);
        }
        close();
    }

    private synchronized ChannelFuture track(ChannelFuture future) {
        int index = outcomes.size();
        outcomes.add(PENDING);
        return future.addListener(done -> settle(index, done.isSuccess() ? OK : describe(done.cause())));
    }

    private synchronized void settle(int index, String outcome) {
        outcomes.set(index, outcome);
        notifyAll();
    }

    /** Frameworks tell errors apart by these types and words. */
    private static String describe(Throwable cause) {
        if (cause instanceof ClosedChannelException) {
            return "closed";
        }
        if (cause instanceof ChannelOutputShutdownException) {
            return "output shut down";
        }
        String message = String.valueOf(cause.getMessage());
        if (cause instanceof IOException && message.contains("Connection reset by peer")) {
            return "reset";
        }
        return cause instanceof IOException && message.contains("Broken pipe") ? "broken pipe" : cause.toString();
    }

    long written() {
        return output.position();
    }

    synchronized View view() {
        return new View(received, List.copyOf(events), List.copyOf(outcomes));
    }

    /** Returns the view once {@code condition} holds, or when the time is up. */
    synchronized View watch(Predicate<View> condition) {
        long deadline = System.nanoTime() + Waiting.DEADLINE.toNanos();
        try {
            while (!condition.test(view()) && deadline - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            throw new AssertionError("Interrupted: " + this, e);
        }
        return view();
    }

    View await(String what, Predicate<View> condition) {
        View view = watch(condition);
        assertThat(condition.test(view)).as("%s, in time: %s", what, this).isTrue();
        return view;
    }

    View awaitClosed() {
        return await("closed", view -> view.isClosed() && !view.outcomes.contains(PENDING));
    }

    void awaitReceived(long total) {
        assertThat(await(total + " bytes", view -> view.received >= total).received)
                .isEqualTo(total);
    }

    private synchronized void note(String event) {
        events.add(new Event(event, received));
        notifyAll();
    }

    @Override
    public void channelActive(ChannelHandlerContext ctx) {
        if (channel instanceof SmcSocketChannel ours) {
            bestPath = ours.dataPath();
        }
        note("active");
    }

    @Override
    protected void channelRead0(ChannelHandlerContext ctx, ByteBuf message) {
        int length = message.readableBytes();
        demand = Math.max(0, demand - length);
        synchronized (this) {
            try {
                input.verify(message.nioBuffer());
            } catch (AssertionError e) {
                note("wrong bytes");
            }
            received += length;
            notifyAll();
        }
        onRead.run();
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext ctx) {
        if (demand > 0) {
            ctx.read();
        }
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext ctx) {
        onWritabilityChanged.run();
    }

    @Override
    public synchronized void userEventTriggered(ChannelHandlerContext ctx, Object event) {
        if (event instanceof DataPathEvent change) {
            bestPath = change.path() == DataPath.TCP ? bestPath : change.path();
            notifyAll();
        } else if (event instanceof ChannelInputShutdownEvent) {
            note("input shut down");
        } else if (event instanceof ChannelInputShutdownReadComplete) {
            note("input drained");
        } else {
            note(event instanceof ChannelOutputShutdownEvent ? "output shut down" : event.toString());
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
        note(describe(cause));
    }

    @Override
    public void channelInactive(ChannelHandlerContext ctx) {
        note("inactive");
    }

    @Override
    public void channelUnregistered(ChannelHandlerContext ctx) {
        note("unregistered");
    }

    @Override
    public String toString() {
        View view = view();
        List<String> outcomes = view.outcomes.subList(Math.max(0, view.outcomes.size() - 50), view.outcomes.size());
        return new View(view.received, view.events, outcomes)
                + (channel instanceof SmcSocketChannel ours ? " on " + ours.snapshot() : "");
    }

    private final class DemandAllocator extends DefaultMaxMessagesRecvByteBufAllocator {
        @Override
        public ExtendedHandle newHandle() {
            return new MaxMessageHandle() {
                @Override
                public int guess() {
                    return demand > 0 ? Math.min(demand, READ_SIZE) : READ_SIZE;
                }
            };
        }
    }
}
