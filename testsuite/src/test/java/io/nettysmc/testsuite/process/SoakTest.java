package io.nettysmc.testsuite.process;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.ChannelOption;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.engine.ProcessState;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Footprint;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.Scale;
import io.nettysmc.testsuite.support.Waiting;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Many connections between two processes, one after another and all at once. {@code smc.full} gives the real sizes. */
@Tag("soak")
class SoakTest {
    private static final int BATCH = 100;
    private static final int BUDGET = 64 * MIB;
    private static final int BUSY = 50;

    @AutoClose
    private final Peer peer = Peer.start();

    @AutoClose
    private final Node node = newNode();

    /** Unpooled, since a pool would hide what is given back. */
    private static Node newNode() {
        return Node.smc(new SmcIoHandlerConfig().setMemoryBudget(BUDGET))
                .option(ChannelOption.ALLOCATOR, UnpooledByteBufAllocator.DEFAULT);
    }

    private static long directMemory() {
        return UnpooledByteBufAllocator.DEFAULT.metric().usedDirectMemory();
    }

    @Test
    void openingAndClosingLeavesResourcesLevel() {
        InetSocketAddress address = peer.use(SoakTest::newNode)
                .get(there -> there.eager().answering().listen());
        node.eager();
        // The first batch makes what later ones share.
        openAndClose(address);
        Footprint here = settledFootprint();
        long directHere = directMemory();
        Footprint remote = peer.get(there -> settledFootprint());
        long directRemote = peer.get(there -> directMemory());
        long upgrades = ProcessState.CURRENT.totals.get(Counter.UPGRADES);

        int connections = Scale.of(2_000, 100_000);
        for (int done = 0; done < connections; done += BATCH) {
            openAndClose(address);
        }

        assertThat(ProcessState.CURRENT.totals.get(Counter.UPGRADES) - upgrades).isGreaterThanOrEqualTo(connections);
        assertLevel(here, directHere);
        peer.run(there -> assertLevel(remote, directRemote));
    }

    private static Footprint settledFootprint() {
        eventually(
                () -> assertThat(ProcessState.CURRENT.budget.totalMemoryUsed()).isZero());
        return Footprint.now();
    }

    private static void assertLevel(Footprint footprint, long direct) {
        footprint.awaitRestored();
        eventually(() -> assertThat(directMemory()).isLessThanOrEqualTo(direct));
    }

    /** The server closes, so that TIME-WAIT does not use up the machine's ports. A tenth of the clients reset. */
    private void openAndClose(InetSocketAddress address) {
        List<End> ends = connect(address, BATCH);
        ends.forEach(end -> end.awaitPath(DataPath.SHARED_MEMORY));
        ends.forEach(end -> end.send(1000));
        ends.forEach(end -> end.awaitReceived(1000));
        ends.subList(0, BATCH / 10).forEach(End::reset);
        peer.run(there -> {
            assertThat(there.backlog()).hasSize(BATCH).allMatch(end -> end.received() == 1000);
            there.backlog().forEach(end -> end.channel().close());
            there.backlog().clear();
        });
        ends.forEach(end -> end.awaitCleanEnd(1000));
    }

    private List<End> connect(InetSocketAddress address, int count) {
        List<CompletableFuture<End>> connects = Stream.generate(() -> node.startConnecting(address))
                .limit(count)
                .toList();
        return connects.stream().map(Waiting::await).toList();
    }

    @Test
    void whicheverConnectionsAreBusyGetTheBudget() {
        InetSocketAddress address =
                peer.use(SoakTest::newNode).get(there -> there.answering().listen());
        long refusals = ProcessState.CURRENT.totals.get(Reason.MEMORY_BUDGET);
        List<End> ends = new ArrayList<>();
        while (ends.size() < Scale.of(600, 9_000)) {
            List<End> batch = connect(address, BATCH);
            exchange(batch, 64 * KIB);
            ends.addAll(batch);
        }

        Random random = new Random(1);
        for (int round = 0; round < Scale.of(2, 10); round++) {
            Collections.shuffle(ends, random);
            List<End> busy = ends.subList(0, BUSY);
            eventually(() -> {
                exchange(busy, 16 * KIB);
                assertThat(busy.stream().map(End::fallbackReason)).containsOnlyNulls();
            });
        }

        exchange(ends, 100);
        assertThat(ProcessState.CURRENT.totals.get(Reason.MEMORY_BUDGET))
                .as("the budget was short")
                .isGreaterThan(refusals);
    }

    private void exchange(List<End> ends, int length) {
        ends.forEach(end -> end.send(length));
        ends.forEach(end -> end.awaitReceived(end.sent()));
        assertThat(Footprint.mappedBytes()).isLessThanOrEqualTo(BUDGET);
    }
}
