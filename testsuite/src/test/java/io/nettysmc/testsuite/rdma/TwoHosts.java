package io.nettysmc.testsuite.rdma;

import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Counters;
import io.nettysmc.leakcheck.Leaks;
import io.nettysmc.testsuite.support.Commands;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Waiting;
import java.net.InetSocketAddress;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** Both sides of {@code testsuite/lab/two-hosts}. The server answers every byte, and the client verifies them all. */
final class TwoHosts {
    private static final InetSocketAddress CAPTURED = new InetSocketAddress("10.99.1.1", 8001);
    private static final InetSocketAddress CUT = new InetSocketAddress("10.99.0.1", 8002);

    private TwoHosts() {}

    public static void main(String[] args) throws InterruptedException {
        Leaks.watch();
        SmcIoHandlerConfig config = new SmcIoHandlerConfig().setHandshakeTimeout(Waiting.DEADLINE);
        try (Node node = Node.smc(Fabric.rdma(), config)) {
            if (args[0].equals("serve")) {
                node.answering().mode(UpgradeMode.REQUIRED).listen(CAPTURED);
                node.mode(UpgradeMode.AUTO).listen(CUT);
                Thread.currentThread().join(); // The lab ends it.
            }
            exchange(node, Integer.parseInt(args[1]), Integer.parseInt(args[2]));
            surviveCuts(node, Integer.parseInt(args[3]));
        }
        Leaks.assertNone();
    }

    private static void exchange(Node node, int count, int size) {
        End end = node.mode(UpgradeMode.REQUIRED).connect(CAPTURED);
        for (int i = 0; i < count; i++) {
            end.send(size);
            end.awaitReceived(end.sent());
        }
        await(end.channel().close());
    }

    /** Each cut lands in the middle of a transfer, so some bytes are in flight and must be sent again. */
    private static void surviveCuts(Node node, int cuts) {
        End end = node.mode(UpgradeMode.AUTO).connect(CUT);
        AtomicBoolean sending = new AtomicBoolean(true);
        Future<?> pump = end.channel()
                .eventLoop()
                .scheduleWithFixedDelay(
                        () -> {
                            if (sending.get() && end.sent() - end.received() < 1 << 20) {
                                end.send(7001);
                            }
                        },
                        0,
                        10,
                        TimeUnit.MILLISECONDS);
        for (int i = 1; i <= cuts; i++) {
            awaitRdmaInUse(end);
            Commands.run("lab-rdma", "cut", "rxe0");
            end.awaitPath(DataPath.TCP);
            long stalledAt = end.sent();
            eventually(() -> assertThat(end.received()).isGreaterThan(stalledAt));
            Commands.run("lab-rdma", "restore", "rxe0");
            System.out.println("cut " + i + " of " + cuts + ": " + end.smc().snapshot());
        }
        awaitRdmaInUse(end);
        end.onLoop(() -> sending.set(false));
        pump.cancel(false);
        end.awaitReceived(end.sent());

        assertThat(end.events()).isEmpty();
        assertThat(end.pathEvents()).hasSize(2 * cuts + 1);
        assertThat(end.pathEvents())
                .filteredOn(event -> event.path() == DataPath.TCP)
                .allMatch(event -> event.fallback().reason() == FallbackReason.LINK_FAILED);
        assertThat(Counters.total(Counter.REPLAYED_BYTES)).isPositive();
    }

    private static void awaitRdmaInUse(End end) {
        end.awaitPath(DataPath.RDMA);
        long before = end.receivedByFabric();
        eventually(() -> assertThat(end.receivedByFabric()).isGreaterThan(before));
    }
}
