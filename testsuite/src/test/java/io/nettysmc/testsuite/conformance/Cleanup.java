package io.nettysmc.testsuite.conformance;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerAdapter;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ServerChannel;
import io.nettysmc.testsuite.support.Waiting;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Closes what a test left open, and waits until its pipelines have been taken apart. That work hops between a loop and
 * the suite's static executors, and would kill one of those if the loop had gone.
 */
final class Cleanup {

    private final Queue<Entry> listeners = new ConcurrentLinkedQueue<>();
    private final Queue<Entry> sockets = new ConcurrentLinkedQueue<>();

    void add(Channel channel) {
        Entry entry = new Entry(channel);
        channel.pipeline().addFirst(entry);
        (channel instanceof ServerChannel ? listeners : sockets).add(entry);
    }

    void run() throws InterruptedException {
        closeAll(listeners);
        closeAll(sockets);
    }

    private static void closeAll(Queue<Entry> entries) throws InterruptedException {
        for (Entry entry : entries) {
            Channel channel = entry.channel;
            if (channel.isOpen()) {
                channel.eventLoop().execute(() -> channel.unsafe().close(channel.voidPromise()));
                check(channel.closeFuture().await(Waiting.DEADLINE.toSeconds(), TimeUnit.SECONDS), "close", channel);
            }
            check(
                    !entry.added || entry.removed.await(Waiting.DEADLINE.toSeconds(), TimeUnit.SECONDS),
                    "unregister",
                    channel);
        }
    }

    private static void check(boolean done, String verb, Object subject) {
        if (!done) {
            throw new AssertionError(subject + " did not " + verb + " after the test");
        }
    }

    /** Handlers are removed from the tail to the head, so this one goes after the test's. */
    private static final class Entry extends ChannelHandlerAdapter {
        final Channel channel;
        final CountDownLatch removed = new CountDownLatch(1);
        volatile boolean added;

        Entry(Channel channel) {
            this.channel = channel;
        }

        @Override
        public void handlerAdded(ChannelHandlerContext ctx) {
            added = true;
        }

        @Override
        public void handlerRemoved(ChannelHandlerContext ctx) {
            removed.countDown();
        }
    }
}
