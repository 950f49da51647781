package io.nettysmc.testsuite.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.EventLoopGroup;
import io.netty.util.concurrent.Future;
import io.nettysmc.engine.ProcessState;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.testsuite.differential.End.View;
import io.nettysmc.testsuite.differential.Network.Pair;
import io.nettysmc.testsuite.support.Waiting;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Shuts down groups that have open, blocked and half-upgraded channels, while other threads submit tasks. */
abstract class GroupShutdownCases {
    private static final int ROUNDS = 4;
    private static final int CONNECTS = 8;
    private static final int SOCKET_BUFFER = 64 * 1024;
    private static final int TOO_MUCH = 1024 * 1024;
    private static final long SUBMIT_INTERVAL_NANOS = 200_000;

    private static final List<Counter> GAUGES = List.of(
            Counter.OPEN_ON_TCP,
            Counter.OPEN_ON_SHARED_MEMORY,
            Counter.OPEN_ON_RDMA,
            Counter.OPEN_SHARED_MEMORY_LINKS,
            Counter.OPEN_RDMA_LINKS);

    @OnEachPath
    void closesEveryChannelAndCompletesEveryPromise(Path path) throws Exception {
        for (int round = 0; round < ROUNDS; round++) {
            List<Long> before = gauges();
            try (Network network = new Network(path)) {
                shutDownInMidFlight(network, round);
            }
            List<Long> after = gauges();
            for (int i = 0; i < GAUGES.size(); i++) {
                // Another test's groups may still be ending, but none starts.
                assertThat(after.get(i)).as("%s", GAUGES.get(i)).isLessThanOrEqualTo(before.get(i));
            }
        }
    }

    private static List<Long> gauges() {
        return GAUGES.stream().map(ProcessState.CURRENT.totals::get).toList();
    }

    private static void shutDownInMidFlight(Network network, int round) throws Exception {
        Pair idle = network.connect(channel -> {});
        Pair busy = busy(network);
        Pair blocked = blocked(network);
        Queue<End> ends = new ConcurrentLinkedQueue<>();
        Stream.of(idle, busy, blocked).forEach(pair -> ends.addAll(pair.ends()));
        List<CompletableFuture<Void>> submitters =
                List.of(submitTo(network.clientGroup), submitTo(network.serverGroup));

        // A server that does not accept leaves its client's upgrade waiting for certain.
        Channel deaf = network.listen(network.path.mode, 0, channel -> {}, ends::add);
        Waiting.await(deaf.eventLoop().submit(() -> deaf.config().setAutoRead(false)));
        Bootstrap client = network.client(network.path.mode, 0, channel -> {}, ends::add);
        List<ChannelFuture> connects = new ArrayList<>(List.of(client.connect(deaf.localAddress())));

        // The others are caught at whatever stage they have reached, which is a later one in each round.
        CountDownLatch progress = new CountDownLatch(round * CONNECTS / ROUNDS);
        Channel listener = network.listen(network.path.mode, 0, channel -> progress.countDown(), ends::add);
        for (int i = 0; i < CONNECTS; i++) {
            connects.add(client.connect(listener.localAddress()));
        }
        Waiting.await(network.clientGroup.submit(() -> {}));
        assertThat(progress.await(Waiting.DEADLINE.toSeconds(), TimeUnit.SECONDS))
                .isTrue();

        network.close();

        for (CompletableFuture<Void> submitter : submitters) {
            submitter.get(Waiting.DEADLINE.toSeconds(), TimeUnit.SECONDS);
        }
        assertThat(connects).allMatch(Future::isDone);
        assertThat(List.of(deaf, listener)).noneMatch(Channel::isOpen);
        ends.forEach(GroupShutdownCases::assertEnded);
        Stream.of(idle, busy, blocked).forEach(network::assertPathTaken);
    }

    private static Pair busy(Network network) {
        Pair pair = network.connect(channel -> {});
        pair.ends().forEach(end -> end.onRead = () -> end.channel.writeAndFlush(end.next(2)));
        pair.client().run(() -> pair.client().send(2));
        pair.client().await("an answer", view -> view.received() > 0);
        return pair;
    }

    private static Pair blocked(Network network) {
        Pair pair = network.connect(channel -> channel.config()
                .setAutoRead(false)
                .setSendBufferSize(SOCKET_BUFFER)
                .setReceiveBufferSize(SOCKET_BUFFER));
        pair.ends().forEach(end -> end.run(() -> end.send(TOO_MUCH)));
        network.settle();
        pair.ends().forEach(end -> assertThat(end.view().outcomes()).containsExactly(End.PENDING));
        return pair;
    }

    /** Submits tasks from a thread of its own until the group refuses them. */
    private static CompletableFuture<Void> submitTo(EventLoopGroup group) {
        Runnable submitter = () -> {
            try {
                while (true) {
                    group.execute(() -> {});
                    LockSupport.parkNanos(SUBMIT_INTERVAL_NANOS);
                }
            } catch (RejectedExecutionException e) {
                assertThat(group.isShuttingDown()).isTrue();
            }
        };
        return CompletableFuture.runAsync(submitter, task -> new Thread(task, "submitter").start());
    }

    private static void assertEnded(End end) {
        View view = end.view();
        assertThat(end.channel.isOpen()).as("open: %s", end).isFalse();
        assertThat(end.channel.closeFuture().isDone())
                .as("close future done: %s", end)
                .isTrue();
        assertThat(view.outcomes()).doesNotContain(End.PENDING);
        assertThat(view.names()).doesNotHaveDuplicates().isSubsetOf("active", "reset", "inactive", "unregistered");
        assertThat(view.has("inactive"))
                .as("inactive if it was active: %s", end)
                .isEqualTo(view.has("active"));
    }
}
