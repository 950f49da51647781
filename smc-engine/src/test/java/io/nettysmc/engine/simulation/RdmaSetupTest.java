package io.nettysmc.engine.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.settings.Limits;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Counters;
import io.nettysmc.engine.status.Status;
import io.nettysmc.engine.status.StreamPath;
import io.nettysmc.engine.upgrade.Upgrade;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Moments of the real RDMA fabric that take several connections, or a thread that is held in a slow call. */
class RdmaSetupTest {
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    private final List<SimulatedEndpoint> network = new ArrayList<>();
    private final List<Machine> machines = new ArrayList<>();
    private final List<RdmaMachine> rdmaMachines = new ArrayList<>();
    private final List<Host> hosts = new ArrayList<>();
    private final World world = new World(1, 24, null);
    private final RdmaMachine server = machine(1);

    private record Pair(RdmaMachine from, Host client, Host server) {}

    private RdmaMachine machine(int host) {
        Machine machine = new Machine(world, "machine " + machines.size());
        machines.add(machine);
        rdmaMachines.add(new RdmaMachine(
                world, machine, new SimulatedAdapters(world, machine, network, host, 2, Integer.MAX_VALUE)));
        return rdmaMachines.get(rdmaMachines.size() - 1);
    }

    private Pair connect(RdmaMachine from) throws IOException {
        return connect(from, 0, 0);
    }

    /** Before the upgrade starts, the client makes so many writes of this length. */
    private Pair connect(RdmaMachine from, int writes, int length) throws IOException {
        Pair pair = new Pair(
                from, new Host(world, from.machine, true, false), new Host(world, server.machine, false, false));
        pair.client.connect(pair.server);
        for (Host host : List.of(pair.client, pair.server)) {
            host.connection.settings().upgradeThreshold = 0;
            hosts.add(host);
        }
        for (int i = 0; i < writes; i++) {
            pair.client.application.write(length);
            world.settle();
        }
        from.connect(pair.client, server, pair.server);
        world.settle();
        return pair;
    }

    private void assertOnRdma(Pair pair) {
        assertThat(List.of(
                        pair.from.upgrades.of(pair.client).status(),
                        server.upgrades.of(pair.server).status()))
                .containsOnly(new Status(StreamPath.RDMA, null));
        long before = pair.server.application.received;
        long byTcp = pair.server.connection.traffic().tcpBytesRead();
        pair.client.machine.wakeUp();
        pair.client.application.write(100);
        world.settle();
        assertThat(pair.server.application.received).isEqualTo(before + 100);
        assertThat(pair.server.connection.traffic().tcpBytesRead()).isEqualTo(byTcp);
    }

    @AfterEach
    void nothingLeaks() {
        server.connectingThreads.resume();
        for (Host host : hosts) {
            host.machine.wakeUp();
            host.application.close();
        }
        world.settle();
        world.pass(20 * SECOND, machines);
        hosts.forEach(Host::finish);
        rdmaMachines.forEach(RdmaMachine::finish);
        machines.forEach(Machine::finish);
    }

    @Test
    void aHostWhosePathIsDeadTakesOneThreadAndHoldsUpNoOtherHost() throws IOException {
        server.connectingThreads.holding = true;
        for (int loops = 0; loops < 12; loops++) {
            connect(machine(2));
        }
        assertThat(server.connectingThreads.numHeld()).isOne();
        server.connectingThreads.holding = false;

        assertOnRdma(connect(machine(3)));
    }

    @Test
    void aLinkThatFailsOverWhileRingsAreRegisteredCostsNoUpgrade() throws IOException {
        Pair first = connect(machine(2));
        world.pass(5 * SECOND / 2, machines);
        assertThat(server.machine.loop.counters().get(Counter.OPEN_RDMA_LINKS)).isEqualTo(2);

        server.setupThread.holding = true;
        Pair second = connect(first.from);
        assertThat(server.setupThread.numHeld()).isOne();
        server.adapters.openEndpoints().get(0).loseDevice();
        world.settle();
        assertThat(server.machine.loop.counters().get(Counter.FAILOVERS)).isOne();
        server.setupThread.resume();
        world.settle();

        assertOnRdma(first);
        assertOnRdma(second);
    }

    @ParameterizedTest(name = "{0} bytes")
    @CsvSource({"1, false", "192, false", "193, true"})
    void aMessageThatIsLostWithItsLinkIsRepeatedOnTheNext(int length, boolean written) throws IOException {
        Pair pair = connect(machine(2));
        world.pass(5 * SECOND / 2, machines);

        pair.from.adapters.openEndpoints().get(0).cutPath();
        pair.client.machine.wakeUp();
        pair.client.application.write(length);
        world.settle();

        Counters counters = pair.from.machine.loop.counters();
        assertThat(pair.server.application.received).isEqualTo(length);
        assertThat(counters.get(Counter.FAILOVERS)).isOne();
        assertThat(counters.get(Counter.REPLAYED_BYTES)).isEqualTo(length);
        assertThat(counters.get(Counter.RDMA_WRITES) > 0).isEqualTo(written);
        assertOnRdma(pair);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "bulk, 16384, 16777216, 65536, 65536",
        "as many bytes in small writes, 512, 16777216, 65536, 16384",
        "a low limit on locked memory, 16384, 262144, 65536, 16384",
        "a refusal to lock a large ring, 16384, 16777216, 16384, 16384"
    })
    void onlyBulkGetsALargeRingAndOnlyWhileMemoryCanBeLocked(
            String name, int length, long lockableBytes, int largestRegion, int expected) throws IOException {
        RdmaMachine writer = machine(2);
        writer.adapters.lockableBytes = lockableBytes;
        writer.adapters.largestRegion = largestRegion;

        Pair pair = connect(writer, 128 * 1024 / length, length);

        assertOnRdma(pair);
        assertThat(writer.adapters.openEndpoints().get(0).regionSizes())
                .containsExactlyInAnyOrder(expected, Limits.MIN_RING_SIZE);
    }

    @Test
    void anAdapterThatHangsAsALinkIsStoppedHoldsUpOnlyThatLink() throws IOException {
        Pair failing = connect(machine(2));
        Pair other = connect(machine(3));
        world.pass(5 * SECOND / 2, machines);

        server.stoppingThreads.holding = true;
        server.adapters.openEndpoints().get(0).loseDevice();
        world.pass(SECOND, machines);
        assertThat(server.stoppingThreads.numHeld()).isOne();
        assertThat(server.machine.loop.counters().get(Counter.FAILOVERS)).isZero();
        assertOnRdma(other);

        server.stoppingThreads.resume();
        world.settle();
        assertThat(server.machine.loop.counters().get(Counter.FAILOVERS)).isOne();
        assertOnRdma(failing);
    }

    @Test
    void leavingALoopWaitsForAPausedPeerAndSparesTheLinksOtherConnections() throws IOException {
        Pair leaving = connect(machine(2));
        Pair staying = connect(leaving.from);
        Upgrade upgrade = leaving.from.upgrades.of(leaving.client);

        whileServerIsPaused(
                () -> leaving.from.upgrades.changeLoops(leaving.client),
                () -> assertThat(upgrade.isStopped()).isTrue());

        assertThat(upgrade.isStopped()).isFalse();
        assertOnRdma(staying);
        assertThat(leaving.from.machine.loop.counters().get(Counter.LINK_FAILURES))
                .isZero();
    }

    @Test
    void aLinkThatNobodyElseWantsIsGivenUpInstead() throws IOException {
        Pair leaving = connect(machine(2));
        Upgrade upgrade = leaving.from.upgrades.of(leaving.client);

        whileServerIsPaused(
                () -> leaving.from.upgrades.changeLoops(leaving.client),
                () -> assertThat(upgrade.isStopped()).isFalse());
    }

    /** The server's adapter goes on working, as that of a stopped process does. */
    private void whileServerIsPaused(Runnable action, Runnable check) {
        server.machine.dead = true;
        machines.forEach(Machine::wakeUp);
        action.run();
        world.settle();
        world.pass(5 * Upgrades.HANDSHAKE_NANOS, machines);
        check.run();
        server.machine.dead = false;
        world.settle();
    }
}
