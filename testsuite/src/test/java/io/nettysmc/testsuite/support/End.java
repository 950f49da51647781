package io.nettysmc.testsuite.support;

import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.DataPathEvent;
import io.nettysmc.channel.Fallback;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.SmcChannelSnapshot;
import io.nettysmc.channel.SmcSocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** One end of a test connection. It writes a {@link Sequence}, verifies the peer's, and records what happens. */
public final class End extends ChannelInboundHandlerAdapter {
    /** What a handler learns of the end of a connection. */
    public enum Event {
        INPUT_SHUTDOWN,
        EXCEPTION,
        INACTIVE
    }

    private final SocketChannel channel;
    private final Consumer<End> onActive;
    private final List<Event> events = new CopyOnWriteArrayList<>();
    private final List<Throwable> exceptions = new CopyOnWriteArrayList<>();
    private final List<DataPathEvent> pathEvents = new CopyOnWriteArrayList<>();
    private volatile Sequence output;
    private volatile Sequence input;
    private volatile AssertionError corruption;
    private volatile boolean answering;
    /** Only the loop uses it. */
    private Runnable onWritable = () -> {};

    End(SocketChannel channel, boolean answering, Consumer<End> onActive) {
        this.channel = channel;
        this.answering = answering;
        this.onActive = onActive;
    }

    public SocketChannel channel() {
        return channel;
    }

    public SmcSocketChannel smc() {
        return (SmcSocketChannel) channel;
    }

    /** From now on, sends as many bytes as it receives. */
    public void answer() {
        answering = true;
    }

    public void stopAnswering() {
        answering = false;
    }

    /** Expects its own bytes back, not the peer's. */
    public void expectEcho() {
        input = new Sequence(
                channel.localAddress().getPort(), channel.remoteAddress().getPort());
    }

    public void setReading(boolean reading) {
        onLoop(() -> channel.config().setAutoRead(reading));
    }

    /** Runs {@code action} on the channel's loop, and waits for it. */
    public void onLoop(Runnable action) {
        if (channel.eventLoop().inEventLoop()) {
            action.run();
        } else {
            await(channel.eventLoop().submit(action));
        }
    }

    /**
     * Waits until the loop has run the timers that are due within {@code period}, and has looked for I/O since. Unlike
     * a sleep, that holds on a host where the loop is slow to get its turn.
     */
    public void outlastTimers(Duration period) {
        await(channel.eventLoop().schedule(() -> {}, period.toNanos(), TimeUnit.NANOSECONDS));
        await(channel.eventLoop().schedule(() -> {}, 1, TimeUnit.MILLISECONDS));
    }

    /** The next bytes to send, for a test that writes them itself. */
    public byte[] next(int length) {
        return output.next(length);
    }

    /** Expects no more of the peer's first bytes, which somebody else has read. */
    public void skip(int length) {
        input.next(length);
    }

    /** Writes and flushes one buffer. */
    public ChannelFuture send(int length) {
        return channel.writeAndFlush(channel.alloc().directBuffer(length).writeBytes(next(length)));
    }

    /** Sends {@code count} messages of {@code size} bytes, heeding the water marks. Completes with the last write. */
    public Future<Void> stream(int size, long count) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        channel.eventLoop().execute(() -> {
            onWritable = new Pump(size, count, done);
            onWritable.run();
        });
        return done;
    }

    /** Closes with SO_LINGER 0. */
    public ChannelFuture reset() {
        channel.config().setSoLinger(0);
        return channel.close();
    }

    public long sent() {
        return output.position();
    }

    /** The number of bytes received. It fails if one was wrong. */
    public long received() {
        if (corruption != null) {
            throw new IllegalStateException(corruption.getMessage() + " on " + this, corruption);
        }
        return input.position();
    }

    public List<Event> events() {
        return events;
    }

    public List<Throwable> exceptions() {
        return exceptions;
    }

    public List<DataPathEvent> pathEvents() {
        return pathEvents;
    }

    /** Waits until exactly {@code total} bytes have been received, and fails early if they no longer can be. */
    public void awaitReceived(long total) {
        eventually(() -> assertThat(!events.isEmpty() || received() >= total)
                .withFailMessage(() -> "Still short of " + total + " bytes: " + this)
                .isTrue());
        assertThat(received()).as(this::toString).isEqualTo(total);
    }

    public void awaitEvent(Event event) {
        eventually(() -> assertThat(events).as(this::toString).contains(event));
    }

    /** Waits for the channel to close, with {@code total} bytes received and no exception. */
    public void awaitCleanEnd(long total) {
        awaitEvent(Event.INACTIVE);
        assertThat(exceptions).as(this::toString).isEmpty();
        assertThat(received()).as(this::toString).isEqualTo(total);
    }

    public void awaitPath(DataPath path) {
        eventually(() -> assertThat(smc().dataPath()).as(this::toString).isEqualTo(path));
    }

    /** Waits until the channel is on TCP for this reason. */
    public void awaitFallback(FallbackReason reason) {
        eventually(() -> assertThat(fallbackReason()).as(this::toString).isEqualTo(reason));
    }

    /** Null on a fabric. */
    public FallbackReason fallbackReason() {
        Fallback fallback = smc().fallback();
        return fallback == null ? null : fallback.reason();
    }

    /** The bytes received that did not come by TCP. */
    public long receivedByFabric() {
        SmcChannelSnapshot snapshot = await(channel.eventLoop().submit(smc()::snapshot));
        return snapshot.bytesRead() - snapshot.tcpBytesRead();
    }

    @Override
    public void channelActive(ChannelHandlerContext ctx) {
        int local = channel.localAddress().getPort();
        int remote = channel.remoteAddress().getPort();
        output = new Sequence(local, remote);
        input = new Sequence(remote, local);
        onActive.accept(this);
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {
        ByteBuf buffer = (ByteBuf) message;
        int length = buffer.readableBytes();
        try {
            input.verify(buffer.nioBuffer());
        } catch (AssertionError e) {
            corruption = corruption == null ? e : corruption;
        } finally {
            buffer.release();
        }
        if (answering) {
            send(length);
        }
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext ctx) {
        onWritable.run();
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
        if (event instanceof DataPathEvent change) {
            pathEvents.add(change);
        } else if (event instanceof ChannelInputShutdownEvent) {
            events.add(Event.INPUT_SHUTDOWN);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
        exceptions.add(cause);
        events.add(Event.EXCEPTION);
    }

    @Override
    public void channelInactive(ChannelHandlerContext ctx) {
        events.add(Event.INACTIVE);
        onWritable.run();
    }

    @Override
    public String toString() {
        return channel + (input == null ? "" : " received " + input.position() + ", sent " + sent())
                + (channel instanceof SmcSocketChannel smc ? "; " + smc.snapshot() : "") + "; " + events + exceptions;
    }

    private final class Pump implements Runnable {
        /** Messages per task, so that a channel that stays writable does not keep its loop from everything else. */
        private static final int BATCH = 16;

        private final int size;
        private final CompletableFuture<Void> done;
        private long left;
        private boolean running;

        Pump(int size, long count, CompletableFuture<Void> done) {
            this.size = size;
            this.left = count;
            this.done = done;
        }

        @Override
        public void run() {
            if (running) {
                return;
            }
            running = true;
            for (int i = 0; i < BATCH && mayWrite(); i++) {
                boolean last = --left == 0;
                send(size).addListener(write -> {
                    if (!write.isSuccess()) {
                        done.completeExceptionally(write.cause());
                    } else if (last) {
                        done.complete(null);
                    }
                });
            }
            running = false;
            if (mayWrite()) {
                channel.eventLoop().schedule(this, 0, TimeUnit.NANOSECONDS);
            }
        }

        /** On a closed channel it writes once more, to learn the cause. */
        private boolean mayWrite() {
            return left > 0 && !done.isDone() && (channel.isWritable() || !channel.isActive());
        }
    }
}
