package io.nettysmc.testsuite.containers;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static io.nettysmc.testsuite.support.Waiting.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcEventLoopGroup;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.engine.ProcessState;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.testsuite.support.Agent;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Waiting;
import io.nettysmc.testsupport.Checkout;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Connections between containers move, and then behave as in one namespace. */
class MovingTest extends TwoContainers {
    private void connectAndMove(InetSocketAddress address) {
        client.peer().run(there -> Traffic.untilMoved(there.connect(address)));
        server.peer().run(there -> there.accept().awaitPath(DataPath.SHARED_MEMORY));
    }

    @Test
    void byOwnAddressThenThroughAServiceOnTheSameLink() {
        InetSocketAddress address = server.serve();
        connectAndMove(address);
        connectAndMove(network.expose(address));
    }

    @Test
    void overIpv6() {
        connectAndMove(server.serve(server.ipv6Address()));
    }

    @Test
    void withTheUsersReversed() {
        InetSocketAddress address = network.expose(client.serve());
        server.peer().run(there -> Traffic.untilMoved(there.connect(address)));
    }

    @ParameterizedTest(name = "the server requires it too: {0}")
    @ValueSource(booleans = {true, false})
    void beforeTheFirstByteWhenRequired(boolean both) {
        server.peer().run(there -> there.mode(both ? UpgradeMode.REQUIRED : UpgradeMode.AUTO));
        InetSocketAddress address = network.expose(server.serve());
        client.peer().run(there -> {
            End end = Traffic.exchange(there.mode(UpgradeMode.REQUIRED).connect(address), MIB);
            assertThat(end.receivedByFabric()).isEqualTo(MIB);
        });
    }

    @Test
    void whileBothDirectionsAreBusy() {
        server.peer().run(Node::patient);
        InetSocketAddress address = network.expose(server.serve());
        client.peer().run(there -> {
            for (int i = 0; i < 10; i++) {
                there.patient().connect(address);
            }
            eventually(() -> {
                there.ends().stream().map(end -> end.stream(1000, 100)).toList().forEach(Waiting::await);
                assertThat(there.ends()).allMatch(end -> end.receivedByFabric() > 0);
            });
            there.ends().forEach(end -> end.awaitReceived(end.sent()));
        });
        server.peer().run(Traffic::assertAllExact);
    }

    /** Connections go round the loops, so twelve of them join each of four to each of three. */
    @Test
    void groupsOfSeveralLoopsShareTheirLinks() {
        server.peer().use(() -> Node.smc(Fabric.sharedMemory(), new SmcEventLoopGroup(3)));
        client.peer().use(() -> Node.smc(Fabric.sharedMemory(), new SmcEventLoopGroup(4)));
        InetSocketAddress address = server.serve();
        client.peer().run(there -> {
            for (int i = 0; i < 12; i++) {
                Traffic.untilMoved(there.connect(address));
            }
            eventually(() -> assertThat(ProcessState.CURRENT.totals.get(Counter.OPEN_SHARED_MEMORY_LINKS))
                    .isBetween(4L, 6L));
            there.ends().forEach(Traffic::untilMoved);
        });
        server.peer().run(Traffic::assertAllExact);
    }

    @Test
    void againAfterAChangeOfLoops() {
        connectAndMove(server.serve());
        client.peer().run(there -> {
            for (int i = 0; i < 3; i++) {
                await(there.end().channel().deregister());
                await(there.group().register(there.end().channel()));
                Traffic.untilMoved(there.end());
            }
        });
    }

    @Test
    void aHalfClosedConnectionStillCarriesTheAnswer() {
        connectAndMove(server.serve());
        server.peer().run(there -> there.end().channel().config().setAllowHalfClosure(true));
        long total = client.peer().get(there -> {
            await(there.end().channel().shutdownOutput());
            return there.end().sent() + MIB;
        });
        server.peer().run(there -> {
            there.end().awaitEvent(End.Event.INPUT_SHUTDOWN);
            await(there.end().send(MIB));
            there.end().channel().close();
        });
        client.peer().run(there -> there.end().awaitCleanEnd(total));
    }

    /** The tokens and proofs are then on their way, in either direction. */
    @Test
    void aCloseDuringTheMoveLosesNothing() {
        int count = 100;
        InetSocketAddress own = server.address(0);
        InetSocketAddress address = server.peer().get(there -> there.eager().listen(own));
        client.peer().run(there -> {
            for (int i = 0; i < count; i++) {
                End end = there.eager().connect(address);
                LockSupport.parkNanos(i * 30_000L);
                await(end.send(10 * KIB));
                await(end.channel().close());
            }
        });
        server.peer()
                .run(there -> Stream.generate(there::accept).limit(count).forEach(end -> end.awaitCleanEnd(10 * KIB)));
    }

    @Test
    void aResetIsAnException() {
        connectAndMove(server.serve());
        server.peer().run(there -> await(there.end().reset()));
        client.peer().run(there -> {
            there.end().awaitEvent(End.Event.INACTIVE);
            assertThat(there.end().exceptions().get(0)).hasMessageContaining("reset");
        });
    }

    @Test
    void aKilledContainerRestartsOnTheSameAddress() {
        InetSocketAddress address = server.serve();
        connectAndMove(address);
        // The server dies as it waits for two clients that do not look, and leaves their entries.
        List<InetSocketAddress> origins = List.of(client.address(20_001), client.address(20_002));
        InetSocketAddress second = server.address(20_000);
        server.peer().run(there -> there.eager().listen(second));
        client.peer()
                .run(there -> origins.forEach(origin ->
                        Traffic.markingButNotLooking(there).from(origin).connect(second)));
        eventually(() -> assertThat(directory.toFile().list()).hasSize(2));
        server.kill();
        client.peer()
                .run(there ->
                        there.ends().get(0).awaitCleanEnd(there.ends().get(0).sent()));
        assertThat(directory.toFile().list()).hasSize(2);

        server.start();
        server.serve(address);
        client.peer()
                .run(there -> Traffic.untilMoved(
                        there.initializing(channel -> {}).from(origins.get(0)).connect(address)));
        eventually(() -> assertThat(directory).isEmptyDirectory());
    }

    @Test
    void pastAnEntryThatWasAbandonedSinceTheSweep() {
        InetSocketAddress address = server.serve();
        connectAndMove(address);
        InetSocketAddress origin = client.address(20_003);
        server.peer().run(there -> {
            UnixSocket socket = UnixSocket.open();
            assertThat(Stranger.entryFor(origin).listen(socket)).isTrue();
            socket.close();
        });
        client.peer().run(there -> Traffic.untilMoved(there.from(origin).connect(address)));
    }

    /** The server sees both clients with pid 0 and the overflow uid. */
    @Test
    void eachContainerHasAShareOfItsOwn() {
        Container other = network.add(directory, Container.User.ORDINARY);
        server.peer()
                .use(() ->
                        Node.smc(new SmcIoHandlerConfig().setRingSize(16 * KIB).setPeerMemoryBudget(32 * KIB)));
        InetSocketAddress address = server.serve();
        client.peer().run(there -> {
            there.mode(UpgradeMode.REQUIRED).connect(address);
            assertThat(failureOf(there.startConnecting(address))).hasMessageContaining("MEMORY_BUDGET");
        });
        other.peer()
                .run(there -> there.mode(UpgradeMode.REQUIRED).connect(address).awaitPath(DataPath.SHARED_MEMORY));
    }

    @Test
    void aProgramOnEpollUnderTheAgent() {
        try (Network other = new Network()) {
            Container first = other.add(directory, Container.User.ORDINARY, Checkout.AGENT_FLAG);
            Container second = other.add(directory, Container.User.IN_USER_NAMESPACE, Checkout.AGENT_FLAG);
            first.peer().use(Node::epoll);
            second.peer().use(Node::epoll);
            InetSocketAddress address = other.expose(second.serve());
            first.peer().run(there -> {
                End end = there.connect(address);
                eventually(() -> {
                    Traffic.exchange(end, 32 * KIB);
                    assertThat(Agent.count("SHARED_MEMORY_BYTES_RECEIVED")).isGreaterThan(MIB);
                });
                await(end.channel().shutdownOutput());
                end.awaitCleanEnd(end.sent());
            });
        }
    }
}
