package io.nettysmc.testsuite.behaviour;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ManualIoEventLoop;
import io.netty.channel.epoll.EpollIoHandler;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcIoHandler;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.engine.ProcessState;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Footprint;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Ends a connection after each number of loop turns that an upgrade can take, and compares what both applications see
 * with what they see on epoll. One thread runs both loops, a turn each.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class EndingAtEveryStepContract {
    private static final int MESSAGE = 100;
    /** Each message counts as 4 KiB, so the second starts the upgrade, and bytes flow before and during that. */
    private static final int THRESHOLD = 8 * KIB;

    private static final int MAX_TURNS = 1000;
    private static final int TURNS_ON_FABRIC = 3;

    enum Ending {
        CLOSE,
        CLOSE_WITH_UNREAD_INPUT,
        HALF_CLOSE,
        RESET
    }

    /**
     * Who ends the connection, and how.
     *
     * @param movesFirst whether that end also has the first turn
     * @param linked whether an earlier connection has linked the two loops
     */
    record Script(Ending ending, boolean byClient, boolean movesFirst, boolean linked) {}

    /** What the applications saw. */
    record Outcome(long actorReceived, List<End.Event> actor, long peerReceived, List<End.Event> peer) {}

    private final Fabric fabric;

    EndingAtEveryStepContract(Fabric fabric) {
        this.fabric = fabric;
    }

    abstract Stream<Script> scripts();

    /** Lets a loop of the transport under test take one step. */
    abstract void step(ManualIoEventLoop loop);

    @ParameterizedTest
    @MethodSource("scripts")
    void behavesAsOnEpoll(Script script) {
        Footprint before = Footprint.now();
        try (Stage epoll = new Stage(EndingAtEveryStepContract::epoll, ManualIoEventLoop::runNow);
                Stage linked = script.linked ? new Stage(this::smc, this::step) : null) {
            if (linked != null) {
                new Play(script, linked).upgradeAndEnd();
            }
            List<Integer> endsOnFabric = new ArrayList<>();
            while (Collections.frequency(endsOnFabric, 2) < TURNS_ON_FABRIC) {
                endsOnFabric.add(compare(script, linked, epoll, play -> play.turns == endsOnFabric.size()));
            }
            assertThat(endsOnFabric).startsWith(0);
            // Where the number of turns varies, counting them can miss the moment when only one end has moved.
            assertThat(compare(script, linked, epoll, play -> play.endsOnFabric() > 0))
                    .isOne();
        }
        before.awaitRestored();
    }

    /** Ends the connection at the given moment, and returns how many ends were on the fabric then. */
    private int compare(Script script, Stage linked, Stage epoll, Predicate<Play> moment) {
        try (Stage fresh = linked == null ? new Stage(this::smc, this::step) : null) {
            long ringMemory = ProcessState.CURRENT.budget.totalMemoryUsed();
            Play ours = new Play(script, linked == null ? fresh : linked).takeTurnsUntil(moment);
            Play theirs = new Play(script, epoll).takeTurnsUntil(play -> play.turns == ours.turns);
            int endsOnFabric = ours.endsOnFabric();

            assertThat(ours.end()).as("after %d turns", ours.turns).isEqualTo(theirs.end());
            ours.awaitRingsReleased(ringMemory);
            return endsOnFabric;
        }
    }

    private Node smc() {
        SmcIoHandlerConfig config = new SmcIoHandlerConfig().setRingSize(16 * KIB);
        return Node.smc(fabric, new ManualIoEventLoop(Thread.currentThread(), SmcIoHandler.newFactory(config)))
                .option(SmcChannelOption.UPGRADE_THRESHOLD, THRESHOLD)
                .patient();
    }

    private static Node epoll() {
        return Node.epoll(new ManualIoEventLoop(Thread.currentThread(), EpollIoHandler.newFactory()));
    }

    /** Two applications, and how to give the loop of either a turn. */
    private record Stage(Node client, Node server, Consumer<ManualIoEventLoop> step) implements AutoCloseable {
        Stage(Supplier<Node> nodes, Consumer<ManualIoEventLoop> step) {
            this(nodes.get(), nodes.get(), step);
        }

        @Override
        public void close() {
            client.close();
            server.close();
        }
    }

    /** One run of a script. */
    private final class Play {
        private final Script script;
        private final Stage stage;
        private final End actor;
        private final End peer;
        private int turns;

        Play(Script script, Stage stage) {
            this.script = script;
            this.stage = stage;
            Pair pair = Pair.connect(stage.client, stage.server);
            stage.server.listener().close();
            actor = script.byClient ? pair.client() : pair.server();
            peer = script.byClient ? pair.server() : pair.client();
            peer.channel().config().setAllowHalfClosure(script.ending == Ending.HALF_CLOSE);
        }

        void upgradeAndEnd() {
            takeTurnsUntil(play -> play.endsOnFabric() == 2).end();
        }

        /** Only a half-closing actor is written to meanwhile: for the others, unread input would change the ending. */
        Play takeTurnsUntil(Predicate<Play> moment) {
            for (; !moment.test(this); turns++) {
                assertThat(turns).as("turns to upgrade").isLessThan(MAX_TURNS);
                End end = turns % 2 == 0 == script.movesFirst ? actor : peer;
                if (end == actor || script.ending == Ending.HALF_CLOSE) {
                    end.send(MESSAGE);
                }
                stage.step.accept(loopOf(end));
            }
            return this;
        }

        private ManualIoEventLoop loopOf(End end) {
            return (ManualIoEventLoop) end.channel().eventLoop();
        }

        int endsOnFabric() {
            return (int) Stream.of(actor, peer)
                    .filter(end -> end.smc().dataPath() == fabric.path())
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
                    // If it can, the peer does it all before the actor's next turn, which finds it all at once.
                    stage.step.accept(loopOf(peer));
                    if (peer.events().isEmpty()) {
                        runUntil(() -> assertThat(peer.events()).isNotEmpty());
                    }
                    peer.send(MESSAGE);
                    peer.channel().close();
                }
            }
            runUntil(() -> assertThat(List.of(actor, peer))
                    .allMatch(end -> end.events().contains(End.Event.INACTIVE)));
            return new Outcome(actor.received(), actor.events(), peer.received(), peer.events());
        }

        /** Checks while the loops run, since a shutdown would free even a leak. RDMA is exempt: it pools its rings. */
        void awaitRingsReleased(long ringMemory) {
            if (fabric.path() == DataPath.SHARED_MEMORY) {
                runUntil(() -> assertThat(ProcessState.CURRENT.budget.totalMemoryUsed())
                        .isLessThanOrEqualTo(ringMemory));
            }
        }

        private void runUntil(Runnable assertion) {
            eventually(() -> {
                loopOf(peer).runNow();
                loopOf(actor).runNow();
                assertion.run();
            });
        }
    }
}
