package io.nettysmc.testsuite.behaviour;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ManualIoEventLoop;
import io.netty.channel.epoll.EpollIoHandler;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcIoHandler;
import io.nettysmc.engine.upgrade.Budget;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Footprint;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Ends a connection after each number of loop turns that an upgrade can take, and compares what both applications see
 * with what they see on epoll. One thread runs both loops, a turn each, so no step depends on luck.
 */
class EndingAtEveryStepTest {
    private static final int MESSAGE = 100;
    /** Passed by the second message, so that bytes precede the upgrade and flow throughout. */
    private static final int THRESHOLD = 8 * KIB;

    private static final int MAX_TURNS = 40;
    private static final int TURNS_ON_FABRIC = 3;

    enum Ending {
        CLOSE,
        CLOSE_WITH_UNREAD_INPUT,
        HALF_CLOSE,
        RESET
    }

    /** Who ends the connection, how, and whether that end also has the first turn. */
    record Script(Ending ending, boolean byClient, boolean movesFirst) {}

    /** What the applications saw. */
    record Outcome(long actorReceived, List<End.Event> actor, long peerReceived, List<End.Event> peer) {}

    static Stream<Script> scripts() {
        return Stream.of(Ending.values())
                .flatMap(ending -> Stream.of(true, false)
                        .flatMap(byClient -> Stream.of(true, false).map(first -> new Script(ending, byClient, first))));
    }

    @ParameterizedTest
    @MethodSource("scripts")
    void behavesAsOnEpoll(Script script) {
        Footprint before = Footprint.now();
        Set<Integer> endsOnFabric = new HashSet<>();
        int turnsOnFabric = 0;
        for (int turns = 0; turnsOnFabric < TURNS_ON_FABRIC; turns++) {
            assertThat(turns).as("turns to upgrade").isLessThan(MAX_TURNS);
            try (Play smc = new Play(script, EndingAtEveryStepTest::smc);
                    Play epoll = new Play(script, EndingAtEveryStepTest::epoll)) {
                smc.takeTurns(turns);
                epoll.takeTurns(turns);
                endsOnFabric.add(smc.endsOnFabric());
                turnsOnFabric += smc.endsOnFabric() == 2 ? 1 : 0;

                assertThat(smc.end()).as("after %d turns", turns).isEqualTo(epoll.end());
                smc.awaitRingsReleased(before);
            }
        }
        assertThat(endsOnFabric).containsExactlyInAnyOrder(0, 1, 2);
        before.awaitRestored();
    }

    private static Node smc() {
        return Node.smc(Fabric.sharedMemory(), new ManualIoEventLoop(Thread.currentThread(), SmcIoHandler.newFactory()))
                .option(SmcChannelOption.UPGRADE_THRESHOLD, THRESHOLD);
    }

    private static Node epoll() {
        return Node.epoll(new ManualIoEventLoop(Thread.currentThread(), EpollIoHandler.newFactory()));
    }

    /** One run of a script, on loops of its own. */
    private static final class Play implements AutoCloseable {
        private final Script script;
        private final Node client;
        private final Node server;
        private final End actor;
        private final End peer;

        Play(Script script, Supplier<Node> nodes) {
            this.script = script;
            client = nodes.get();
            server = nodes.get();
            Pair pair = Pair.connect(client, server);
            actor = script.byClient ? pair.client() : pair.server();
            peer = script.byClient ? pair.server() : pair.client();
            peer.channel().config().setAllowHalfClosure(script.ending == Ending.HALF_CLOSE);
        }

        /** Only a half-closing actor is written to meanwhile: for the others, unread input would change the ending. */
        void takeTurns(int turns) {
            for (int turn = 0; turn < turns; turn++) {
                End end = turn % 2 == 0 == script.movesFirst ? actor : peer;
                if (end == actor || script.ending == Ending.HALF_CLOSE) {
                    assertThat(end.send(MESSAGE).isSuccess()).isTrue();
                }
                takeTurn(end);
            }
        }

        private static void takeTurn(End end) {
            ((ManualIoEventLoop) end.channel().eventLoop()).runNow();
        }

        int endsOnFabric() {
            return (int) Stream.of(actor, peer)
                    .filter(end -> end.smc().dataPath() == DataPath.SHARED_MEMORY)
                    .count();
        }

        Outcome end() {
            actor.send(MESSAGE);
            switch (script.ending) {
                case CLOSE -> actor.channel().close();
                case RESET -> actor.reset();
                case CLOSE_WITH_UNREAD_INPUT -> {
                    peer.send(MESSAGE);
                    actor.channel().close();
                }
                case HALF_CLOSE -> {
                    actor.channel().shutdownOutput();
                    runUntil(() -> assertThat(peer.events()).isNotEmpty());
                    peer.send(MESSAGE);
                    peer.channel().close();
                }
            }
            runUntil(() -> assertThat(List.of(actor, peer))
                    .allMatch(end -> end.events().contains(End.Event.INACTIVE)));
            return new Outcome(actor.received(), actor.events(), peer.received(), peer.events());
        }

        /** While the loops still run: shutting them down would free anything. */
        void awaitRingsReleased(Footprint before) {
            runUntil(() -> assertThat(Budget.totalMemoryUsed()).isLessThanOrEqualTo(before.ringMemory()));
        }

        private void runUntil(Runnable assertion) {
            eventually(() -> {
                takeTurn(peer);
                takeTurn(actor);
                assertion.run();
            });
        }

        @Override
        public void close() {
            client.close();
            server.close();
        }
    }
}
