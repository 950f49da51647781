package io.nettysmc.testsuite.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ManualIoEventLoop;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcIoHandler;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.Scale;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Connections to a peer that is about to be killed: one in each role, stopped after each number of loop turns. */
final class InterruptedUpgrades implements AutoCloseable {
    private static final int MESSAGE = 100;
    private static final int MAX_TURNS = 200;
    /** The last connections, which must all have upgraded: one in each role, after each of two numbers of turns. */
    private static final int UPGRADED_AT_THE_END = 4;

    /** In the peer: a node for each connection, so that each can be left at a step of its own. */
    private static final List<Node> VICTIMS = new ArrayList<>();

    private final List<Node> survivors = new ArrayList<>();

    /** Makes the connections, from those that have not begun to upgrade to those that have finished. */
    void prepare(Fabric fabric, Peer peer, boolean survivorFirst) {
        for (int turns = 0; !haveUpgraded(fabric); turns++) {
            assertThat(turns).as("turns that an upgrade takes").isLessThan(MAX_TURNS);
            for (boolean client : new boolean[] {true, false}) {
                Node survivor = manualNode(fabric);
                survivors.add(survivor);
                peer.run(there -> VICTIMS.add(manualNode(fabric)));
                connect(survivor, peer, client);
                takeTurns(survivor, peer, turns, survivorFirst ? 0 : 1);
            }
        }
        assertThat(ends().get(0).smc().dataPath()).isEqualTo(DataPath.TCP);
    }

    private boolean haveUpgraded(Fabric fabric) {
        return survivors.size() >= UPGRADED_AT_THE_END
                && ends().stream()
                        .skip(survivors.size() - UPGRADED_AT_THE_END)
                        .allMatch(end -> end.smc().dataPath() == fabric.path());
    }

    List<End> ends() {
        return survivors.stream().map(Node::end).toList();
    }

    /** How much each of {@link #ends} was sent. */
    static List<Long> written(Peer peer) {
        return peer.get(there -> VICTIMS.stream().map(node -> node.end().sent()).toList());
    }

    void turnSurvivors() {
        survivors.forEach(InterruptedUpgrades::takeTurn);
    }

    /** It starts to upgrade with the first message. A link that the victim never joined would stay until idle. */
    private static Node manualNode(Fabric fabric) {
        SmcIoHandlerConfig config =
                new SmcIoHandlerConfig().setRingSize(16 * Scale.KIB).setLinkIdleTimeout(Duration.ofMillis(100));
        return Node.smc(fabric, new ManualIoEventLoop(Thread.currentThread(), SmcIoHandler.newFactory(config)))
                .option(SmcChannelOption.UPGRADE_THRESHOLD, 1)
                .patient();
    }

    private static Node victim() {
        return VICTIMS.get(VICTIMS.size() - 1);
    }

    private static void connect(Node survivor, Peer peer, boolean client) {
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
                    assertThat(victim().end().send(MESSAGE).cause()).isNull();
                });
            }
        }
    }

    private static void takeTurn(Node node) {
        ((ManualIoEventLoop) node.group()).runNow();
    }

    @Override
    public void close() {
        survivors.forEach(Node::close);
    }
}
