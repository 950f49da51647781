package io.nettysmc.testsuite.process;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Footprint;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.Scale;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What connections cost when idle and once closed, measured in a process that does nothing else. */
class IdleAndClosedConnectionsTest {
    private static final int RING = 16 * KIB;

    /** Its young generation is so large that no collection happens by chance. */
    @AutoClose
    private final Peer peer = Peer.start("-Xms900m", "-Xmn800m", "-XX:MetaspaceSize=256m");

    @AutoClose
    private final Node node = newNode();

    private static Node newNode() {
        return Node.smc(new SmcIoHandlerConfig().setRingSize(RING).setLinkIdleTimeout(Duration.ofMillis(100)))
                .eager();
    }

    /**
     * Returns the bytes sent. An end waits only two seconds for a peer that is behind with its accepts, and after that
     * it takes traffic to bring another attempt.
     */
    private static long use(List<End> ends) {
        eventually(() -> {
            List<End> onTcp = ends.stream()
                    .filter(end -> end.smc().dataPath() != DataPath.SHARED_MEMORY)
                    .toList();
            onTcp.forEach(end -> await(end.send(1)));
            assertThat(onTcp).isEmpty();
        });
        ends.forEach(end -> await(end.send(100)));
        return ends.stream().mapToLong(End::sent).sum();
    }

    private static void awaitReceived(List<End> ends, long total) {
        eventually(
                () -> assertThat(ends.stream().mapToLong(End::received).sum()).isEqualTo(total));
    }

    /** Connects {@code count} times in each direction, so that the peer is measured as client and as server. */
    private void connect(int count) {
        InetSocketAddress here = node.listen();
        InetSocketAddress remote = peer.get(Node::listen);
        IntStream.range(0, count).forEach(i -> node.connect(remote));
        peer.run(there -> IntStream.range(0, count).forEach(i -> {
            there.accept();
            there.connect(here);
        }));
        IntStream.range(0, count).forEach(i -> node.accept());
        long sent = use(node.ends());
        awaitReceived(node.ends(), peer.get(there -> use(there.ends())));
        peer.run(there -> awaitReceived(there.ends(), sent));
    }

    @Test
    void aThousandIdleConnectionsUseUnderOnePercentOfACore() {
        peer.use(IdleAndClosedConnectionsTest::newNode);
        connect(500);

        double share = peer.get(there -> {
            Callable<Long> cpuTime = ManagementFactory.getThreadMXBean()::getCurrentThreadCpuTime;
            long start = System.nanoTime();
            long before = await(there.group().submit(cpuTime));
            Thread.sleep(Scale.of(2_000, 20_000)); // The period that is measured.
            return (double) (await(there.group().submit(cpuTime)) - before) / (System.nanoTime() - start);
        });

        assertThat(share).isPositive().isLessThan(0.01);
        assertThat(node.ends()).hasSize(1000).allMatch(end -> end.smc().dataPath() == DataPath.SHARED_MEMORY);
    }

    @Test
    void closedConnectionsGiveEverythingBackWithoutAGarbageCollection() {
        peer.use(IdleAndClosedConnectionsTest::newNode);
        Footprint before = peer.get(there -> Footprint.now());
        connect(100);
        Footprint open = peer.get(there -> Footprint.now());
        long collections = peer.get(there -> collections());
        // One socket and one mapping each, and a few for the listener and the two links.
        assertThat(open.descriptors() - before.descriptors()).isBetween(200L, 205L);
        assertThat(open.mappings()).isBetween(200L, 205L);
        assertThat(open.ringMemory()).isEqualTo(200 * 2 * RING);

        List<End> ends = node.ends();
        ends.subList(0, 50).forEach(end -> end.channel().close());
        ends.subList(50, 100).forEach(End::reset);
        ends.subList(100, 150).forEach(end -> end.channel().shutdownOutput());
        peer.run(there -> {
            there.closeChannels();
            before.awaitRestored();
        });

        assertThat(peer.<Long>get(there -> collections())).isEqualTo(collections);
    }

    private static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(GarbageCollectorMXBean::getCollectionCount)
                .sum();
    }
}
