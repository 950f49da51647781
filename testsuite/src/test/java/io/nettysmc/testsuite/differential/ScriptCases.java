package io.nettysmc.testsuite.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcChannelSnapshot;
import io.nettysmc.channel.SmcSocketChannel;
import io.nettysmc.testsuite.differential.End.View;
import io.nettysmc.testsuite.differential.Network.Pair;
import io.nettysmc.testsuite.differential.Script.Step;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.Scale;
import io.nettysmc.testsuite.support.TcpTable;
import java.util.ArrayList;
import java.util.List;

/**
 * Plays each {@link Script} on epoll and then on a path. After every step both applications must have seen the same:
 * bytes, outcomes of promises, and events in order. {@code -Dsmc.seed} and {@code -Dsmc.scripts} choose the scripts.
 */
abstract class ScriptCases {
    private static final long FIRST_SEED = Long.getLong("smc.seed", 1);

    /** With this many scripts, some handovers are sure to fall in the middle of one. */
    private static final int MANY = 20;

    /** Used only in the peer without the agent, which records what plain epoll does. */
    private static Network plain;

    @OnEachPath
    void behavesAsEpollDoes(Path path) {
        if (path == Path.AGENT) {
            compareUnderTheAgent();
            return;
        }
        int count = Integer.getInteger("smc.scripts", defaultCount(path));
        int handovers = 0;
        try (Network reference = new Network(Path.EPOLL);
                Network network = new Network(path)) {
            for (long seed = FIRST_SEED; seed < FIRST_SEED + count; seed++) {
                Script script = Script.of(seed);
                Pair pair = replay(network, script, record(reference, script));
                if (!path.hasHandover()) {
                    network.assertPathTaken(pair);
                } else if (pair.ends().stream().anyMatch(end -> changedPathMidStream(end, path))) {
                    handovers++;
                }
            }
        }
        if (path.hasHandover() && count >= MANY) {
            assertThat(handovers)
                    .as("scripts with bytes on both TCP and the fabric")
                    .isGreaterThan(count / 10);
        }
    }

    /** Each connection is on the fabric before its script begins. */
    private static void compareUnderTheAgent() {
        try (Peer reference = Peer.start();
                Network network = new Network(Path.AGENT)) {
            reference.run(there -> plain = new Network(Path.EPOLL));
            for (int i = 0; i < Integer.getInteger("smc.scripts", defaultCount(Path.AGENT)); i++) {
                long seed = FIRST_SEED + i;
                replay(network, Script.of(seed), reference.get(there -> record(plain, Script.of(seed))));
            }
            reference.run(there -> plain.close());
        }
    }

    private static int defaultCount(Path path) {
        return path.dataPath == DataPath.RDMA ? Scale.of(50, 100) : Scale.of(125, 1000);
    }

    private static boolean changedPathMidStream(End end, Path path) {
        SmcChannelSnapshot snapshot = ((SmcSocketChannel) end.channel).snapshot();
        return end.bestPath == path.dataPath
                && snapshot.tcpBytesWritten() > 0
                && snapshot.tcpBytesWritten() < snapshot.bytesWritten();
    }

    /** Returns the two ends' views after each step. */
    private static List<List<View>> record(Network network, Script script) {
        Pair pair = start(network, script);
        List<List<View>> history = new ArrayList<>();
        for (Step step : script.steps()) {
            play(pair, step);
            if (step.isBulk()) {
                End writer = step.byClient() ? pair.client() : pair.server();
                (step.byClient() ? pair.server() : pair.client()).awaitReceived(writer.written());
            }
            List<View> before;
            do {
                before = views(pair);
                network.settle();
            } while (!before.equals(views(pair)));
            history.add(before);
        }
        return history;
    }

    private static Pair replay(Network network, Script script, List<List<View>> history) {
        Pair pair = start(network, script);
        for (int i = 0; i < history.size(); i++) {
            int played = i + 1;
            List<View> expected = history.get(i);
            Runnable compare = () -> assertThat(views(pair))
                    .as(() ->
                            "[client, server] on " + network.path + " after\n" + script.describe(played) + '\n' + pair)
                    .isEqualTo(expected);
            play(pair, script.steps().get(i));
            // First without other traffic, which would make up for a lost wake-up.
            pair.client().watch(view -> !isBehind(view, expected.get(0)));
            pair.server().watch(view -> !isBehind(view, expected.get(1)));
            compare.run();
            if (network.path.dataPath == DataPath.RDMA) {
                pair.ends().stream()
                        .map(end -> end.channel)
                        .filter(channel -> !channel.isOpen())
                        .forEach(TcpTable::awaitReleased);
            }
            network.settle();
            compare.run();
        }
        return pair;
    }

    private static boolean isBehind(View view, View expected) {
        return view.received() < expected.received()
                || view.events().size() < expected.events().size()
                || pending(view) > pending(expected);
    }

    private static long pending(View view) {
        return view.outcomes().stream().filter(End.PENDING::equals).count();
    }

    private static Pair start(Network network, Script script) {
        if (network.path == Path.AGENT) {
            network.settle();
            return network.connect(script.client()::applyTo, script.server()::applyTo);
        }
        Pair pair = network.start(
                network.path.mode, script.threshold(), script.client()::applyTo, script.server()::applyTo);
        network.settle();
        return pair;
    }

    private static void play(Pair pair, Step step) {
        End actor = step.byClient() ? pair.client() : pair.server();
        End peer = step.byClient() ? pair.server() : pair.client();
        actor.runWhileHolding(peer, () -> step.operations().forEach(operation -> operation.applyTo(actor)));
    }

    private static List<View> views(Pair pair) {
        return List.of(pair.client().view(), pair.server().view());
    }
}
