package io.nettysmc.channel;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ManualIoEventLoop;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.ClosedChannelException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A write that is kept out of the outbound buffer, on a loop that the test turns, and to a plain peer. */
class HeldWriteTest {
    private static final int PATIENCE_MILLIS = 90_000;

    private final ManualIoEventLoop loop = new ManualIoEventLoop(Thread.currentThread(), SmcIoHandler.newFactory());
    private final SmcSocketChannel channel = new SmcSocketChannel();
    private Socket peer;

    @BeforeEach
    void connect() throws IOException {
        channel.config().setOption(SmcChannelOption.UPGRADE, UpgradeMode.OFF);
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            turnUntil(loop.register(channel));
            turnUntil(channel.connect(listener.getLocalSocketAddress()));
            peer = listener.accept();
            peer.setSoTimeout(PATIENCE_MILLIS);
        }
    }

    @AfterEach
    void close() throws IOException {
        peer.close();
        turnUntil(loop.shutdownGracefully(0, 0, TimeUnit.SECONDS));
    }

    @Test
    void itsFlushCompletesAndReleasesIt() {
        ByteBuf bytes = text("held");
        ChannelFuture written = hold(bytes);
        loop.runNow();
        assertThat(written.isDone()).isFalse();

        channel.flush();

        assertThat(written.isSuccess()).isTrue();
        assertThat(bytes.refCnt()).isZero();
        assertThat(allReceived()).isEqualTo("held");
    }

    @Test
    void aLaterWriteStaysBehindIt() {
        hold(text("first "));
        channel.writeAndFlush(text("second"));

        assertThat(allReceived()).isEqualTo("first second");
    }

    @Test
    void whoeverLooksAtTheOutboundBufferFindsItThere() {
        hold(text("held"));
        long room = channel.bytesBeforeUnwritable();

        assertThat(channel.unsafe().outboundBuffer().bytesBeforeUnwritable()).isEqualTo(room);
        assertThat(channel.unsafe().outboundBuffer().totalPendingWriteBytes()).isPositive();
    }

    @Test
    void aCloseFailsAndReleasesIt() {
        ByteBuf bytes = text("never flushed");
        ChannelFuture written = hold(bytes);

        assertThat(allReceived()).isEmpty();
        assertThat(written.cause()).isInstanceOf(ClosedChannelException.class);
        assertThat(bytes.refCnt()).isZero();
    }

    @Test
    void aCancelledOneIsNotSent() {
        hold(text("cancelled")).cancel(false);
        channel.flush();
        channel.writeAndFlush(text("next"));

        assertThat(allReceived()).isEqualTo("next");
    }

    @Test
    void theMemoryOfAReleasedOneIsNotSent() {
        ByteBuf bytes = text("freed");
        ChannelFuture written = hold(bytes);
        bytes.release();

        channel.flush();

        assertThat(written.cause()).isNotNull();
        assertThat(allReceived()).isEmpty();
    }

    @Test
    void whatAFullSocketLeavesOfItFollowsOnce() {
        channel.config().setSendBufferSize(4096);
        StringBuilder sent = new StringBuilder();
        ChannelFuture written;
        do {
            String piece = (sent.length() + ",").repeat(999);
            sent.append(piece);
            written = hold(text(piece));
            channel.flush();
        } while (written.isSuccess());
        CompletableFuture<String> received = CompletableFuture.supplyAsync(this::readToTheEnd);

        turnUntil(written);
        turnUntil(channel.close());

        assertThat(received.join()).isEqualTo(sent.toString());
    }

    private ByteBuf text(String text) {
        return channel.alloc().directBuffer().writeBytes(text.getBytes(US_ASCII));
    }

    private ChannelFuture hold(ByteBuf bytes) {
        ChannelFuture written = channel.write(bytes);
        assertThat(channel.held.uncountedBytes()).as("held bytes").isPositive();
        return written;
    }

    private String allReceived() {
        turnUntil(channel.close());
        return readToTheEnd();
    }

    private String readToTheEnd() {
        try {
            return new String(peer.getInputStream().readAllBytes(), US_ASCII);
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    private void turnUntil(Future<?> future) {
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(PATIENCE_MILLIS);
        while (!future.isDone()) {
            assertThat(deadline - System.nanoTime())
                    .as("time left for %s", future)
                    .isPositive();
            loop.run(TimeUnit.MILLISECONDS.toNanos(1));
        }
    }
}
