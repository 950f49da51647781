package io.nettysmc.testsuite.support;

import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ChannelFuture;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Closes connections while other threads write to them: by turns during the upgrade, and after it. */
public final class CloseRace {
    private static final int MOMENTS = 40;

    private CloseRace() {}

    public static void run(Node client, Node server, int rounds) throws InterruptedException {
        ExecutorService writers = Executors.newFixedThreadPool(3);
        try {
            InetSocketAddress address = server.eager().listen();
            for (int round = 0; round < rounds; round++) {
                Pair pair = Pair.connect(client.eager(), server, address);
                race(round % 2 == 0 ? pair : pair.awaitPath(client.fabric().path()), writers, round % MOMENTS);
            }
        } finally {
            writers.shutdownNow();
        }
    }

    /** Every promise completes, and exactly the bytes of the successful ones arrive. */
    private static void race(Pair pair, ExecutorService writers, int writesBeforeClose) throws InterruptedException {
        End writer = pair.client();
        CountDownLatch started = new CountDownLatch(writesBeforeClose);
        Queue<ChannelFuture> writes = new ConcurrentLinkedQueue<>();
        Runnable task = () -> IntStream.range(0, 30).forEach(i -> {
            synchronized (writer) { // Keeps the sequence in order. The close takes no part in it.
                writes.add(writer.send(1000));
            }
            started.countDown();
        });
        List<Future<?>> tasks = List.of(writers.submit(task), writers.submit(task), writers.submit(task));

        assertThat(started.await(Waiting.DEADLINE.toSeconds(), TimeUnit.SECONDS))
                .isTrue();
        writer.channel().close();

        tasks.forEach(Waiting::await);
        eventually(() -> assertThat(writes).allMatch(ChannelFuture::isDone));
        pair.server()
                .awaitCleanEnd(
                        1000 * writes.stream().filter(ChannelFuture::isSuccess).count());
    }
}
