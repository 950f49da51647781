package io.nettysmc.testsuite.rdma;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ChannelOption;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.engine.ProcessState;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.verbs.Port;
import io.nettysmc.engine.verbs.PortScanner;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import io.nettysmc.testsuite.support.Scale;
import io.nettysmc.testsuite.support.StandIn;
import io.nettysmc.testsuite.support.Waiting;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class LinkGroupsTest extends TwoLoops {
    @Test
    void threeHundredConnectionsShareTwoQueuePairsAndOneStoppedReaderStopsNobodyElse() throws IOException {
        Map<String, Long> rnrBefore = receiverNotReadyCounters();
        InetSocketAddress address = server.answering().listen();
        List<Future<End>> connects = new ArrayList<>();
        connects.add(CompletableFuture.completedFuture(client.connect(address)));
        End stoppedReader = server.accept();
        while (connects.size() < 300) {
            connects.add(client.startConnecting(address));
        }
        List<End> ends = connects.stream().map(Waiting::await).toList();
        assertThat(grown(Counter.OPEN_RDMA_LINKS)).as("link ends").isEqualTo(2 * 2);

        End blocked = ends.get(0);
        List<End> others = ends.subList(1, ends.size());
        stoppedReader.setReading(false);
        Future<Void> blockedStream = blocked.stream(4 * KIB, 64);
        eventually(() -> assertThat(blocked.channel().isWritable()).isFalse());
        for (int round = 1; round <= Scale.of(1, 3); round++) {
            others.forEach(end -> end.send(RING + 1));
            others.forEach(end -> end.awaitReceived(end.sent()));
        }
        assertThat(blocked.channel().isWritable()).isFalse();
        assertThat(stoppedReader.received()).isLessThanOrEqualTo(RING);

        stoppedReader.setReading(true);
        await(blockedStream);
        blocked.awaitReceived(64 * 4 * KIB);
        assertThat(ends).allMatch(end -> end.smc().dataPath() == DataPath.RDMA);
        assertThat(grown(Counter.TCP_BYTES_SENT)).isZero();
        assertThat(grown(Counter.SLOT_WAITS) + grown(Counter.CREDIT_WAITS)).isPositive();
        assertThat(receiverNotReadyCounters()).isNotEmpty().isEqualTo(rnrBefore);
    }

    /** Reads Soft-RoCE's two RNR counters, the stand-in's one, or a real adapter's nearest equivalents. */
    private static Map<String, Long> receiverNotReadyCounters() throws IOException {
        if (StandIn.isInUse()) {
            return Map.of("rnr_naks", StandIn.counts().get("rnr_naks"));
        }
        Map<String, Long> counters = new HashMap<>();
        for (Port port : PortScanner.scan().all()) {
            Path folder = Path.of("/sys/class/infiniband", port.device(), "ports/" + port.number(), "hw_counters");
            try (Stream<Path> files = Files.list(folder)) {
                for (Path file : files.toList()) {
                    if (file.getFileName().toString().matches(".*rnr.*|out_of_buffer")) {
                        counters.put(
                                file.toString(),
                                Long.parseLong(Files.readString(file).strip()));
                    }
                }
            }
        }
        return counters;
    }

    @Test
    void aPeerWhoseLoopIsBlockedRunsOutOfCreditsAndNeverMeetsAnEmptyQueue() throws IOException {
        Map<String, Long> rnrBefore = receiverNotReadyCounters();
        client.option(SmcChannelOption.AUTOCORK_SIZE, 0);
        Pair pair = connect();
        CompletableFuture<Void> resume = new CompletableFuture<>();
        pair.server().channel().eventLoop().execute(resume::join);
        try {
            eventually(() -> {
                for (int i = 0; i < 20; i++) {
                    pair.client().send(1);
                }
                assertThat(grown(Counter.CREDIT_WAITS)).isPositive();
            });
        } finally {
            resume.complete(null);
        }
        pair.server().awaitReceived(pair.client().sent());
        assertThat(grown(Counter.LINK_FAILURES)).isZero();
        assertThat(receiverNotReadyCounters()).isNotEmpty().isEqualTo(rnrBefore);
    }

    @Test
    void anIdleGroupGivesEverythingBackAndTheNextConnectionFoundsAnother() {
        restart(config().setLinkIdleTimeout(Duration.ofMillis(200)));
        Pair first = connect().exchange(100);
        await(first.client().channel().close());
        first.server().awaitCleanEnd(100);

        eventually(() -> assertThat(grown(Counter.OPEN_RDMA_LINKS)).isZero());
        eventually(
                () -> assertThat(ProcessState.CURRENT.budget.totalMemoryUsed()).isZero());
        connect().assertUsesFabric();
        assertThat(grown(Counter.LINK_FAILURES)).isZero();
    }

    @Test
    void loopsThatEndAtAnyMomentLeaveNoDeviceOpen() throws IOException {
        connect().assertUsesFabric();
        assertThat(openDevices()).isPositive();
        restart(config());
        for (int waitMillis : new int[] {0, 30, 100, 300, 1000}) {
            InetSocketAddress address = server.listen();
            for (int i = 0; i < 3; i++) {
                client.startConnecting(address).thenAccept(end -> end.channel().close());
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(waitMillis));
            restart(config());
            eventually(() -> assertThat(openDevices()).isZero());
        }
    }

    @Test
    void buffersAreReusedWithoutWaitingForThePeerToClose() {
        // Room for four connections at the client, whose peers all stay open.
        client.close();
        client = node(config().setMemoryBudget(4 * 2 * RING).setPeerMemoryBudget(MIB));
        server.option(ChannelOption.ALLOW_HALF_CLOSURE, true);
        for (int i = 0; i < 12; i++) {
            Pair pair = connect().exchange(RING + i);
            await(pair.client().channel().close());
            pair.server().awaitEvent(End.Event.INPUT_SHUTDOWN);
        }
        assertThat(grown(Counter.OPEN_RDMA_LINKS)).isEqualTo(2);
    }

    @Test
    void whatAClosedConnectionAcceptedSurvivesTheEndOfItsLoop() {
        Pair pair = connect();
        pair.server().setReading(false);
        pair.client().onLoop(() -> {
            for (int i = 0; i < 8; i++) {
                pair.client().send(KIB);
            }
        });
        client.close();
        pair.server().setReading(true);
        pair.server().awaitCleanEnd(8 * KIB);
        assertThat(pair.server().smc().dataPath()).isEqualTo(DataPath.RDMA);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aHalfClosedChannelThatRequiresRdmaChangesLoops(boolean readerMoves) {
        server.option(ChannelOption.ALLOW_HALF_CLOSURE, true);
        Pair pair = connect().exchange(100);
        End reader = pair.client();
        End writer = pair.server();
        await(reader.channel().shutdownOutput());
        writer.awaitEvent(End.Event.INPUT_SHUTDOWN);
        try (Node other = node(config())) {
            End moving = readerMoves ? reader : writer;
            await(moving.channel().deregister());
            await(other.group().register(moving.channel()));
            await(writer.stream(5000, 20));
            await(writer.channel().close());
            reader.awaitCleanEnd(writer.sent());
            assertThat(grown(Counter.UPGRADES)).isEqualTo(4);
            assertThat(grown(Counter.TCP_BYTES_SENT)).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"AUTO", "REQUIRED"})
    void aChannelChangesLoopsInMidTransfer(UpgradeMode mode) {
        client.mode(mode).eager();
        server.mode(mode).eager();
        Pair pair = connect();
        try (Node other = node(config())) {
            Future<Void> stream = pair.server().stream(5000, 100);
            await(pair.client().channel().deregister());
            await(other.group().register(pair.client().channel()));
            await(stream);
            pair.exchangeUntil(DataPath.RDMA).assertUsesFabric();
            assertThat(grown(Counter.RETURNS_TO_TCP)).isEqualTo(2);
            assertThat(grown(Counter.LINK_FAILURES)).isZero();
        }
    }
}
