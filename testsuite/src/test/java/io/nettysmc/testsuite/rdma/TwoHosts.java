package io.nettysmc.testsuite.rdma;

import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ChannelFutureListener;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.Smc;
import io.nettysmc.channel.SmcException;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.engine.ProcessState;
import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.testsuite.support.Commands;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Waiting;
import io.nettysmc.testsupport.Leaks;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Both sides of {@code testsuite/lab/two-hosts}. Each verifies every byte, and the server answers it with another. */
final class TwoHosts {
    private static final InetSocketAddress CAPTURED = new InetSocketAddress("10.99.1.1", 8001);
    /** Where the server only reads. */
    private static final InetSocketAddress SINK = new InetSocketAddress("10.99.0.1", 8003);

    private static final InetSocketAddress CUT = new InetSocketAddress("10.99.0.1", 8002);

    /** Where the server has no {@code rdmaPrefixes}. */
    private static final InetSocketAddress UNLISTED = new InetSocketAddress("10.99.0.1", 8004);

    private static final InetSocketAddress IPV6 = new InetSocketAddress("fd00:99::1", 8005);

    /** Both guests' subnets, when a router lies between them. */
    private static final String[] PREFIXES = {"10.98.0.0/15", "fd00:98::/31"};

    private static final boolean ROUTED = System.getenv("LAB_ROUTED") != null;

    /** DSCP 26, and ECN. */
    private static final int TRAFFIC_CLASS = 106;

    private static final int LAST_WORDS = 50_000;
    private static final Path SINK_IS_CONTENT = Path.of(System.getenv("LAB_SHARED"), "sink-is-content");
    private static final Path CLIENT_IS_DONE = Path.of(System.getenv("LAB_SHARED"), "client-is-done");
    private static final Path SERVER_IS_CLEAN = Path.of(System.getenv("LAB_SHARED"), "server-is-clean");

    private TwoHosts() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Leaks.watch();
        Smc.ensureAvailability();
        if (args[0].equals("serve")) {
            serve();
            assertNothingLeft();
            Files.createFile(SERVER_IS_CLEAN);
            Thread.currentThread().join(); // The lab ends it.
        }
        if (ROUTED) {
            crossOnlyWhereBothEndsAllowIt();
        }
        try (Node node = node()) {
            exchange(node, Integer.parseInt(args[1]), Integer.parseInt(args[2]));
        }
        try (Node node = node()) {
            surviveCuts(node, Integer.parseInt(args[3]));
        }
        Files.createFile(CLIENT_IS_DONE);
        assertNothingLeft();
        eventually(() -> assertThat(SERVER_IS_CLEAN).exists());
    }

    private static void assertNothingLeft() throws InterruptedException {
        eventually(() -> {
            assertThat(TwoLoops.openDevices()).as("open devices").isZero();
            assertThat(Memory.totalMapped()).as("mapped memory").isZero();
        });
        Leaks.assertNone();
    }

    private static SmcIoHandlerConfig config() {
        return new SmcIoHandlerConfig().setHandshakeTimeout(Waiting.DEADLINE).setRdmaTrafficClass(TRAFFIC_CLASS);
    }

    private static Node node() {
        return Node.smc(Fabric.rdma(), ROUTED ? config().setRdmaPrefixes(PREFIXES) : config());
    }

    private static void serve() throws IOException, InterruptedException {
        try (Node node = node();
                Node unlisted = Node.smc(Fabric.rdma(), config())) {
            unlisted.answering().eager().listen(UNLISTED);
            node.answering().listen(IPV6);
            node.mode(UpgradeMode.REQUIRED).listen(CAPTURED);
            node.listen(SINK);
            node.mode(UpgradeMode.AUTO).listen(CUT);
            if (ROUTED) {
                assertRefusedForItsSubnet(unlisted.accept());
            }
            End sink;
            do {
                sink = node.accept();
            } while (!sink.channel().localAddress().equals(SINK));
            sink.stopAnswering();
            sink.send(1);
            sink.awaitCleanEnd(LAST_WORDS);
            Files.createFile(SINK_IS_CONTENT);
            while (!Files.exists(CLIENT_IS_DONE)) {
                Thread.sleep(200);
            }
        }
    }

    private static void crossOnlyWhereBothEndsAllowIt() {
        try (Node unlisted = Node.smc(Fabric.rdma(), config());
                Node listed = node()) {
            assertRefusedForItsSubnet(echo(unlisted.eager().connect(CUT)));

            End unanswered = echo(listed.connect(UNLISTED));
            eventually(() -> assertThat(echo(unanswered).fallbackReason()).isEqualTo(FallbackReason.NO_ANSWER));
            assertThat(ProcessState.CURRENT.totals.get(Counter.RDMA_POSTS)).isZero();

            assertThat(echo(listed.mode(UpgradeMode.REQUIRED).connect(IPV6)).receivedByFabric())
                    .isEqualTo(LAST_WORDS);
        }
    }

    private static End echo(End end) {
        end.send(LAST_WORDS);
        end.awaitReceived(end.sent());
        return end;
    }

    private static void assertRefusedForItsSubnet(End end) {
        end.awaitFallback(FallbackReason.NO_FABRIC);
        assertThat(end.smc().fallback().message()).contains("outside the subnet", "rdmaPrefixes");
    }

    private static void exchange(Node node, int count, int size) {
        End end = node.mode(UpgradeMode.REQUIRED).connect(CAPTURED);
        for (int i = 0; i < count; i++) {
            end.send(size);
            end.awaitReceived(end.sent());
        }
        await(end.channel().close());
    }

    /** Each cut lands amid RDMA writes and payloads of CDCs, so some of both are in flight and must be sent again. */
    private static void surviveCuts(Node node, int rounds) {
        End auto = keepBusy(node.mode(UpgradeMode.AUTO).connect(CUT), 7001);
        for (int round = 1; round <= rounds; round++) {
            awaitRdmaInUse(auto);
            End required = keepBusy(node.mode(UpgradeMode.REQUIRED).connect(CUT), 101);
            List<End> ends = List.of(auto, required);
            awaitLinks(2);
            // A group is founded on rxe0, so that is where each round begins.
            if (round == 1) {
                failOverWhileOpeningAndClosing(node, ends);
            } else if (round % 2 == 1) {
                failOver("rxe0", ends, () -> {});
            } else if (round % 4 == 2) {
                failOver("rxe0", ends, () -> {});
                rdma("restore", "rxe0");
                awaitLinks(2);
                failOver("rxe1", ends, () -> {});
            } else {
                loseStandby("rxe1", ends);
            }
            loseLastLink(round % 2 == 1 ? "rxe1" : "rxe0", auto, required);
            rdma("restore", "rxe1");
            rdma("restore", "rxe0");
            System.out.println(
                    "round " + round + " of " + rounds + ", after " + ProcessState.CURRENT.totals.get(Counter.FAILOVERS)
                            + " failovers: " + auto.smc().snapshot());
        }
        awaitRdmaInUse(auto);
        auto.onLoop(() -> auto.channel().shutdownOutput());
        auto.awaitCleanEnd(auto.sent());

        assertThat(auto.pathEvents()).hasSize(2 * rounds + 1);
        assertThat(auto.pathEvents())
                .filteredOn(event -> event.path() == DataPath.TCP)
                .allMatch(event -> event.fallback().reason() == FallbackReason.LINK_FAILED);
    }

    /** None of these may use TCP, so only a replay on the other link can finish what they begin on the dead one. */
    private static void failOverWhileOpeningAndClosing(Node node, List<End> ends) {
        End halfClosing = node.connect(CUT);
        End closing = node.connect(SINK);
        closing.awaitReceived(1);
        List<Future<End>> opening = new ArrayList<>();
        failOver("rxe0", ends, () -> {
            halfClosing
                    .send(LAST_WORDS)
                    .addListener(ignored -> halfClosing.channel().shutdownOutput());
            closing.send(LAST_WORDS).addListener(ChannelFutureListener.CLOSE);
            opening.add(node.startConnecting(CUT));
        });
        halfClosing.awaitCleanEnd(LAST_WORDS);
        eventually(() -> assertThat(SINK_IS_CONTENT).exists());
        opening.add(node.startConnecting(CUT));
        for (Future<End> connect : opening) {
            End late = await(connect);
            late.send(LAST_WORDS);
            late.awaitReceived(LAST_WORDS);
            await(late.channel().close());
        }
    }

    private static void failOver(String device, List<End> ends, Runnable meanwhile) {
        long failovers = ProcessState.CURRENT.totals.get(Counter.FAILOVERS);
        long replayed = ProcessState.CURRENT.totals.get(Counter.REPLAYED_BYTES);
        assertStayOnRdma(ends, () -> {
            rdma("cut", device);
            meanwhile.run();
            eventually(() -> assertThat(ProcessState.CURRENT.totals.get(Counter.FAILOVERS))
                    .isEqualTo(failovers + 1));
        });
        assertThat(ProcessState.CURRENT.totals.get(Counter.REPLAYED_BYTES)).isGreaterThan(replayed);
    }

    /** Nothing travels there, so it takes the keep-alive to notice. */
    private static void loseStandby(String device, List<End> ends) {
        long failovers = ProcessState.CURRENT.totals.get(Counter.FAILOVERS);
        assertStayOnRdma(ends, () -> rdma("cut", device));
        assertThat(ProcessState.CURRENT.totals.get(Counter.FAILOVERS)).isEqualTo(failovers);
    }

    private static void assertStayOnRdma(List<End> ends, Runnable loseOneLink) {
        long returns = ProcessState.CURRENT.totals.get(Counter.RETURNS_TO_TCP);
        loseOneLink.run();
        awaitLinks(1);
        for (End end : ends) {
            long sent = end.sent();
            eventually(() -> assertThat(end.received()).as(end::toString).isGreaterThan(sent));
            awaitRdmaInUse(end);
            assertThat(end.events()).isEmpty();
        }
        assertThat(ProcessState.CURRENT.totals.get(Counter.RETURNS_TO_TCP)).isEqualTo(returns);
    }

    private static void loseLastLink(String device, End auto, End required) {
        rdma("cut", device);
        auto.awaitPath(DataPath.TCP);
        long sent = auto.sent();
        eventually(() -> assertThat(auto.received()).isGreaterThan(sent));
        required.awaitEvent(End.Event.INACTIVE);
        assertThat(required.exceptions())
                .first()
                .isInstanceOfSatisfying(SmcException.class, e -> assertThat(e).hasMessageStartingWith("LINK_FAILED"));
    }

    /** Keeps sending until the output closes. */
    private static End keepBusy(End end, int size) {
        Runnable send = () -> {
            if (end.channel().isActive()
                    && !end.channel().isOutputShutdown()
                    && end.sent() - end.received() < 1 << 19) {
                // As on TCP, an error goes to whichever of a read and a write comes first.
                end.send(size).addListener(ChannelFutureListener.FIRE_EXCEPTION_ON_FAILURE);
            }
        };
        Future<?> pump = end.channel().eventLoop().scheduleWithFixedDelay(send, 0, 20, TimeUnit.MILLISECONDS);
        end.channel().closeFuture().addListener(closed -> pump.cancel(false));
        return end;
    }

    private static void rdma(String action, String device) {
        Commands.run("lab-rdma", action, device);
    }

    private static void awaitLinks(int count) {
        eventually(() -> assertThat(ProcessState.CURRENT.totals.get(Counter.OPEN_RDMA_LINKS))
                .isEqualTo(count));
    }

    private static void awaitRdmaInUse(End end) {
        end.awaitPath(DataPath.RDMA);
        long before = end.receivedByFabric();
        eventually(() -> assertThat(end.receivedByFabric()).isGreaterThan(before));
    }
}
