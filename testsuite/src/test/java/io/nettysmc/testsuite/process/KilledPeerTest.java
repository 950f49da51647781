package io.nettysmc.testsuite.process;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static io.nettysmc.testsuite.support.Waiting.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ManualIoEventLoop;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcIoHandler;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Footprint;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.Scale;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A killed peer gives one channelInactive, completes every promise, and leaves nothing behind. */
class KilledPeerTest {
    private static final int MESSAGE = 100;
    /** More than an upgrade takes, as the test checks. */
    private static final int TURNS = 12;

    /** In the peer: a node for each connection, so that each can be left at a step of its own. */
    private static final List<Node> VICTIMS = new ArrayList<>();

    static IntStream kills() {
        return IntStream.range(0, Scale.of(2, 100));
    }

    @ParameterizedTest
    @MethodSource("kills")
    void atEveryStepOfTheUpgrade(int kill) {
        Footprint before = Footprint.now();
        List<Node> survivors = new ArrayList<>();
        try (Peer peer = Peer.start()) {
            for (int turns = 0; turns < TURNS; turns++) {
                for (boolean client : new boolean[] {true, false}) {
                    Node survivor = manualNode();
                    survivors.add(survivor);
                    connect(survivor, peer, client);
                    takeTurns(survivor, peer, turns, kill % 2);
                }
            }
            List<Long> written = peer.get(
                    there -> VICTIMS.stream().map(node -> node.end().sent()).toList());
            assertThat(survivors.get(0).end().smc().dataPath()).isEqualTo(DataPath.TCP);
            assertThat(survivors.subList(2 * TURNS - 4, 2 * TURNS))
                    .allMatch(node -> node.end().smc().dataPath() == DataPath.SHARED_MEMORY);

            peer.kill();

            eventually(() -> {
                survivors.forEach(KilledPeerTest::takeTurn);
                assertThat(survivors).noneMatch(node -> node.end().events().isEmpty());
                before.assertRestored();
            });
            assertThat(survivors).map(node -> node.end().received()).isEqualTo(written);
            assertThat(survivors).map(node -> node.end().events()).containsOnly(List.of(End.Event.INACTIVE));
        } finally {
            survivors.forEach(Node::close);
        }
    }

    /** It starts to upgrade with the first message. A link that the victim never joined would stay until idle. */
    private static Node manualNode() {
        SmcIoHandlerConfig config = new SmcIoHandlerConfig().setLinkIdleTimeout(Duration.ofMillis(100));
        return Node.smc(
                        Fabric.sharedMemory(),
                        new ManualIoEventLoop(Thread.currentThread(), SmcIoHandler.newFactory(config)))
                .option(SmcChannelOption.UPGRADE_THRESHOLD, 1);
    }

    private static Node victim() {
        return VICTIMS.get(VICTIMS.size() - 1);
    }

    private static void connect(Node survivor, Peer peer, boolean client) {
        peer.run(there -> VICTIMS.add(manualNode()));
        if (client) {
            survivor.connect(peer.get(there -> victim().listen()));
            peer.run(there -> victim().accept());
        } else {
            InetSocketAddress address = survivor.listen();
            peer.run(there -> victim().connect(address));
            survivor.accept();
            survivor.listener().close();
        }
        peer.run(there -> victim().end().send(MESSAGE));
    }

    /** Only the victim writes, since on TCP too a process that dies with unread input resets. */
    private static void takeTurns(Node survivor, Peer peer, int turns, int first) {
        for (int turn = first; turn < first + turns; turn++) {
            if (turn % 2 == 0) {
                takeTurn(survivor);
            } else {
                peer.run(there -> {
                    takeTurn(victim());
                    assertThat(victim().end().send(MESSAGE).isSuccess()).isTrue();
                });
            }
        }
    }

    private static void takeTurn(Node node) {
        ((ManualIoEventLoop) node.group()).runNow();
    }

    @ParameterizedTest
    @MethodSource("kills")
    void inMidTransfer(int kill) {
        Footprint before = Footprint.now();
        try (Node node = Node.smc();
                Peer peer = Peer.start()) {
            InetSocketAddress remote = peer.get(Node::listen);
            for (UpgradeMode mode : List.of(UpgradeMode.AUTO, UpgradeMode.REQUIRED)) {
                InetSocketAddress here = node.mode(mode).listen();
                node.connect(remote);
                peer.run(there -> {
                    there.accept();
                    there.connect(here);
                });
                node.accept();
                await(node.listener().close());
            }
            int size = 1 + new Random(kill).nextInt(100 * KIB);
            List<Future<Void>> endless = node.ends().stream()
                    .map(end -> end.stream(size, Long.MAX_VALUE))
                    .toList();
            peer.run(there -> there.ends().forEach(end -> end.stream(size, Long.MAX_VALUE)));
            eventually(() -> assertThat(node.ends()).allMatch(end -> end.receivedByFabric() > 4L * size));

            peer.kill();

            endless.forEach(stream -> assertThat(failureOf(stream)).isInstanceOf(IOException.class));
            for (End end : node.ends()) {
                end.awaitEvent(End.Event.INACTIVE);
                assertThat(end.events()).containsOnlyOnce(End.Event.INACTIVE);
                assertThat(end.received()).isPositive();
            }
            before.awaitRestored();
        }
    }
}
