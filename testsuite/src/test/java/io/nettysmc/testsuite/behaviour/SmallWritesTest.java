package io.nettysmc.testsuite.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.SocketChannel;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A lone small write skips Netty's outbound buffer. A handler must see just what it sees on epoll. */
class SmallWritesTest {
    private static final int SIZE = 100;

    /** Two messages, with Netty's overhead, pass the upper mark. */
    private static final WriteBufferWaterMark MARKS = new WriteBufferWaterMark(SIZE, 3 * SIZE);

    enum Script {
        ONE_AT_A_TIME(log -> {
            log.write().flush().note("between");
            log.write().note("unflushed").flush();
        }),
        NEVER_FLUSHED(Log::write),
        TWO_BEFORE_THE_FLUSH(log -> log.write().write().flush()),
        CANCELLED(log -> {
            log.write().last.cancel(false);
            log.flush();
        }),
        A_LISTENER_LOOKS(
                log -> log.write().then(() -> log.note("in the listener")).flush()),
        A_LISTENER_WRITES(log -> log.write()
                .then(() -> log.write().flush().note("in the listener"))
                .flush()),
        A_LISTENER_WRITES_AND_DOES_NOT_FLUSH(log -> log.write().then(log::write).flush()),
        A_LISTENER_CLOSES(log ->
                log.write().then(() -> log.write().flush().channel.close()).flush()),
        A_LISTENER_SHUTS_THE_OUTPUT(
                log -> log.write().then(log.channel::shutdownOutput).flush()),
        A_CHAIN_OF_LISTENERS(log -> log.chain(12)),
        WRITES_WHEN_WRITABLE_AGAIN(log -> {
            log.onWritable = () -> log.write().flush().note("in the event");
            log.write().write().flush();
        }),
        CLOSED_BEFORE_THE_FLUSH(log -> log.write().channel.close()),
        SHUT_BEFORE_THE_FLUSH(log -> log.write().channel.shutdownOutput());

        private final Consumer<Log> steps;

        Script(Consumer<Log> steps) {
            this.steps = steps;
        }
    }

    @ParameterizedTest
    @EnumSource
    void asOnEpoll(Script script) {
        try (Node plain = Node.epoll();
                Node smc = Node.smc().mode(UpgradeMode.REQUIRED)) {
            assertThat(play(script, Pair.connect(smc, smc).assertUsesFabric()))
                    .isEqualTo(play(script, Pair.connect(plain, plain)));
        }
    }

    @ParameterizedTest
    @EnumSource
    void asOnEpollWithAPlainPeer(Script script) {
        try (Node plain = Node.epoll();
                Node smc = Node.smc()) {
            assertThat(play(script, Pair.connect(smc, plain))).isEqualTo(play(script, Pair.connect(plain, plain)));
        }
    }

    private static List<String> play(Script script, Pair pair) {
        End writer = pair.client();
        // The reader leaves the connection open, so that only the script ends it.
        pair.server().channel().config().setAllowHalfClosure(true);
        Log log = new Log(writer.channel());
        pair.server().onLoop(() -> pair.server().channel().pipeline().remove(End.class));
        writer.onLoop(() -> {
            writer.channel().config().setWriteBufferWaterMark(MARKS);
            writer.channel().pipeline().addFirst(log);
            script.steps.accept(log);
        });
        // The events that a script has put off come first.
        writer.onLoop(() -> {});
        writer.onLoop(() -> {});
        log.note("from another thread");
        return List.copyOf(log.lines);
    }

    private static final class Log extends ChannelInboundHandlerAdapter {
        final List<String> lines = new ArrayList<>();
        final SocketChannel channel;
        ChannelFuture last;
        Runnable onWritable = () -> {};

        Log(SocketChannel channel) {
            this.channel = channel;
        }

        Log write() {
            ByteBuf bytes = channel.alloc().directBuffer(SIZE).writeZero(SIZE);
            last = channel.write(bytes).addListener(done -> lines.add("succeeded: " + done.isSuccess()));
            return this;
        }

        Log then(Runnable action) {
            last.addListener(done -> action.run());
            return this;
        }

        Log flush() {
            channel.flush();
            return this;
        }

        Log note(String when) {
            lines.add(when + ": room for " + channel.bytesBeforeUnwritable());
            return this;
        }

        void chain(int length) {
            if (length > 0) {
                write().then(() -> chain(length - 1)).flush();
            }
        }

        @Override
        public void channelWritabilityChanged(ChannelHandlerContext ctx) {
            lines.add("writable: " + channel.isWritable());
            if (channel.isWritable()) {
                Runnable once = onWritable;
                onWritable = () -> {};
                once.run();
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
            lines.add(cause.toString());
        }
    }
}
