package io.nettysmc.testsuite.process;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static io.nettysmc.testsuite.support.Waiting.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Footprint;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.Waiting;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A killed peer gives one channelInactive, completes every promise, and leaves nothing behind. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class KilledPeerContract {
    abstract Fabric fabric();

    abstract IntStream kills();

    /** Checks how the stream ended for a reader that wrote nothing. */
    abstract void assertEnd(End reader, long written);

    @ParameterizedTest
    @MethodSource("kills")
    void atEveryStepOfTheUpgrade(int kill) {
        Footprint before = Footprint.now();
        try (InterruptedUpgrades upgrades = new InterruptedUpgrades();
                Peer peer = Peer.start()) {
            upgrades.prepare(fabric(), peer, kill % 2 == 0);
            List<Long> written = InterruptedUpgrades.written(peer);

            peer.kill();

            List<End> ends = upgrades.ends();
            eventually(() -> {
                upgrades.turnSurvivors();
                assertThat(ends).allMatch(end -> end.events().contains(End.Event.INACTIVE));
                before.assertRestored();
            });
            for (int i = 0; i < ends.size(); i++) {
                assertEnd(ends.get(i), written.get(i));
            }
        }
    }

    @ParameterizedTest
    @MethodSource("kills")
    void inMidTransfer(int kill) {
        Footprint before = Footprint.now();
        Fabric fabric = fabric();
        try (Node node = node(fabric);
                Peer peer = Peer.start().use(() -> node(fabric))) {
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

    private static Node node(Fabric fabric) {
        return Node.smc(fabric, new SmcIoHandlerConfig().setHandshakeTimeout(Waiting.DEADLINE));
    }
}
