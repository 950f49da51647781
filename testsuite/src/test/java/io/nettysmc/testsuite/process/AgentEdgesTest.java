package io.nettysmc.testsuite.process;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static io.nettysmc.testsuite.support.Waiting.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ChannelOption;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.unix.IntegerUnixChannelOption;
import io.netty.channel.unix.Socket;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcSocketChannel;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.testsuite.support.Agent;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Peer;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Epoll channels under the agent, with peers that stall, die or misbehave, and with limits that run out. */
class AgentEdgesTest {
    @AutoClose
    private final Node node = Node.smc().eager();

    @AutoClose
    private Peer agent;

    @AutoClose
    private Peer other;

    /** Connects one JVM that has the agent to another, on shared memory. */
    private void connectAgents() {
        agent = Agent.start();
        other = Agent.start();
        InetSocketAddress address = other.get(Node::listen);
        agent.run(there -> there.connect(address));
        other.run(there -> there.accept().setReading(false));
        List.of(agent, other).forEach(peer -> peer.run(there -> Agent.awaitCount("UPGRADES", 1)));
    }

    @Test
    void aPausedReaderGetsNothingWhenItsPeerClosesBehindMoreThanASocketHolds() {
        connectAgents();
        agent.run(there -> {
            await(there.end().send(3 * MIB));
            assertThat(Agent.count("DETOURS")).isPositive();
            await(there.end().channel().close());
        });

        other.run(there -> {
            there.end().outlastTimers(Duration.ofMillis(100));
            assertThat(there.end().received()).isZero();
            there.end().setReading(true);
            there.end().awaitCleanEnd(3 * MIB);
        });
    }

    @Test
    void aWriteThatTcpWouldTakeArrivesAlthoughTheRingIsFullAndACloseFollowsAtOnce() {
        connectAgents();
        agent.run(there -> {
            End end = there.end();
            end.onLoop(() -> {
                assertThat(end.send(400 * KIB).isSuccess()).isTrue();
                end.channel().close();
            });
            assertThat(Agent.count("SHARED_MEMORY_BYTES_SENT")).isBetween(1L, 400L * KIB - 1);
        });

        other.run(there -> {
            there.end().setReading(true);
            there.end().awaitCleanEnd(400 * KIB);
        });
    }

    @Test
    void aPeerThatIsKilledWithUnreadBytesResets() {
        connectAgents();
        agent.run(there -> {
            await(there.end().send(20_000));
            assertThat(Agent.count("SHARED_MEMORY_BYTES_SENT")).isEqualTo(20_000);
        });
        other.kill();

        agent.run(there -> {
            there.end().awaitEvent(End.Event.INACTIVE);
            assertThat(there.end().exceptions()).singleElement().asString().contains("reset");
        });
    }

    @ParameterizedTest(name = "set by its number: {0}")
    @ValueSource(booleans = {false, true})
    void theUserTimeoutFires(boolean byNumber) {
        connectAgents();

        agent.run(there -> {
            End end = there.end();
            ChannelOption<Integer> option =
                    byNumber ? new IntegerUnixChannelOption("timeout", 6, 18) : EpollChannelOption.TCP_USER_TIMEOUT;
            end.channel().config().setOption(option, 300);
            // More than the reader's socket would hold, and less than the ring does.
            await(end.send(200 * KIB));
            assertThat(Agent.count("TCP_BYTES_SENT")).isZero();
            end.awaitEvent(End.Event.INACTIVE);
            assertThat(end.exceptions()).singleElement().asString().contains("timed out");
        });
    }

    @Test
    void whatAProgramHasWrittenOutlivesItsExit() {
        connectAgents();
        agent.runLast(there -> {
            await(there.end().send(100 * KIB));
            System.exit(0);
        });

        other.run(there -> {
            there.end().setReading(true);
            there.end().awaitCleanEnd(100 * KIB);
        });
    }

    @Test
    void aFinBoundsTheStreamOfAPeerThatGoesOnWriting() throws Exception {
        agent = Agent.start();
        InetSocketAddress address = agent.get(Node::listen);
        Socket raw = Socket.newSocketStream();
        SmcSocketChannel channel = new SmcSocketChannel(raw.intValue());
        CompletableFuture<End> active = node.mode(UpgradeMode.REQUIRED).adopt(channel);
        channel.connect(address);
        End mock = await(active);
        await(mock.send(KIB));
        agent.run(there -> {
            there.accept().channel().config().setAllowHalfClosure(true);
            there.end().awaitReceived(KIB);
        });

        raw.shutdown(false, true);
        agent.run(there -> there.end().awaitEvent(End.Event.INPUT_SHUTDOWN));
        await(mock.send(KIB));

        End next = node.connect(address);
        await(next.send(1));
        agent.run(there -> {
            there.accept().awaitReceived(1);
            assertThat(there.ends().get(0).received()).isEqualTo(KIB);
        });
    }

    @Test
    void slowReadersBeyondTheBudgetCostNoHeap() {
        agent = Agent.start("-Xmx40m", "-XX:MaxDirectMemorySize=256m", "-Dio.nettysmc.memoryBudget=512m");
        InetSocketAddress address = agent.get(there -> there.option(ChannelOption.AUTO_READ, false)
                .option(ChannelOption.SO_RCVBUF, 16 * MIB)
                .listen());
        List<End> ends = Stream.generate(() -> node.connect(address)).limit(30).toList();
        agent.run(there -> Agent.awaitCount("MEMORY_BUDGET", 1));
        eventually(() -> assertThat(ends)
                .filteredOn(end -> end.smc().dataPath() == DataPath.SHARED_MEMORY)
                .hasSizeGreaterThan(10));

        ends.forEach(end -> end.stream(64 * KIB, 64));
        // The budget may have room for a few more.
        node.mode(UpgradeMode.REQUIRED);
        eventually(() -> assertThat(failureOf(node.startConnecting(address))).hasMessageContaining("MEMORY_BUDGET"));

        agent.run(there -> {
            // The refusal has started a search for idle rings, which takes three timers.
            for (int timer = 0; timer < 3; timer++) {
                there.backlog().element().outlastTimers(Duration.ofMillis(500));
            }
            for (int i = 0; i < 30; i++) {
                there.accept().setReading(true);
                there.end().awaitReceived(4 * MIB);
            }
        });
    }

    @Test
    void lookingForPlainPeersLeavesTheDescriptorsToTheProgram() {
        agent = Agent.start(List.of("prlimit", "--nofile=1024"));
        try (Node plain = Node.epoll().answering()) {
            InetSocketAddress address = plain.listen();
            agent.run(there -> {
                for (int i = 0; i < 800; i++) {
                    there.connect(address).send(64);
                }
                there.ends().forEach(end -> end.awaitReceived(64));
                assertThat(Agent.count("OPEN_ON_TCP")).isEqualTo(800);
            });
        }
    }
}
