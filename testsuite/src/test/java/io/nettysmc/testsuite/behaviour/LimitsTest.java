package io.nettysmc.testsuite.behaviour;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static io.nettysmc.testsuite.support.Waiting.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.netty.channel.ChannelOption;
import io.netty.channel.ManualIoEventLoop;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.DataPathEvent;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcException;
import io.nettysmc.channel.SmcIoHandler;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.engine.ProcessState;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.testsuite.support.Causes;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Footprint;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.Waiting;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each limit of {@link SmcIoHandlerConfig} refuses with its reason and its counter, and leaves traffic on TCP. */
class LimitsTest {
    private static final int RING = 16 * KIB;
    private static final int PER_CONNECTION = 2 * RING;

    private static SmcIoHandlerConfig config() {
        return new SmcIoHandlerConfig().setRingSize(RING);
    }

    /** With a little to spare, since unread bytes that are saved from a ring count against the budget too. */
    private static SmcIoHandlerConfig roomFor(int connections) {
        long bytes = (long) connections * PER_CONNECTION + KIB;
        return config().setMemoryBudget(bytes).setPeerMemoryBudget(bytes);
    }

    static Stream<Arguments> limits() {
        return Stream.of(true, false)
                .flatMap(atClient -> Stream.of(
                        limit("memoryBudget", config().setMemoryBudget(RING), FallbackReason.MEMORY_BUDGET, atClient),
                        limit(
                                "peerMemoryBudget",
                                config().setPeerMemoryBudget(RING),
                                FallbackReason.MEMORY_BUDGET,
                                atClient),
                        limit("maxLinks", config().setMaxLinks(0), FallbackReason.LINK_LIMIT, atClient),
                        limit("maxPeerLinks", config().setMaxPeerLinks(0), FallbackReason.LINK_LIMIT, atClient)));
    }

    private static Arguments limit(String name, SmcIoHandlerConfig config, FallbackReason reason, boolean atClient) {
        return arguments(Named.of(name, config), reason, atClient);
    }

    private static long count(FallbackReason reason) {
        return ProcessState.CURRENT.totals.get(Reason.valueOf(reason.name()));
    }

    @ParameterizedTest(name = "{0}, at the client: {2}")
    @MethodSource("limits")
    void bothEndsLearnOfALimitAtEither(SmcIoHandlerConfig limited, FallbackReason reason, boolean atClient) {
        Footprint before = Footprint.now();
        long refusals = count(reason);
        try (Node client = Node.smc(atClient ? limited : config());
                Node server = Node.smc(atClient ? config() : limited)) {
            Pair pair = Pair.connect(client.eager(), server.eager());

            pair.client().awaitFallback(reason);
            pair.server().awaitFallback(reason);

            assertThat(count(reason) - refusals).isEqualTo(2);
            assertThat((atClient ? client : server).end().smc().fallback().message())
                    .contains("Raise");
            assertThat(pair.exchange(MIB).client().receivedByFabric()).isZero();
            assertThat(failureOf(client.mode(UpgradeMode.REQUIRED).startConnecting(server.listen())))
                    .isInstanceOfSatisfying(
                            SmcException.class, e -> assertThat(e.reason()).isEqualTo(reason));
        }
        before.awaitRestored();
    }

    @Test
    void aServerGrantsNoMoreThanItsMaxRingSize() {
        try (Node client = Node.smc().option(ChannelOption.SO_SNDBUF, MIB).option(ChannelOption.SO_RCVBUF, MIB);
                Node server = Node.smc(config().setMaxRingSize(RING))) {
            long before = ProcessState.CURRENT.budget.totalMemoryUsed();

            Pair.upgraded(client, server).assertUsesFabric();

            assertThat(ProcessState.CURRENT.budget.totalMemoryUsed() - before).isEqualTo(2 * PER_CONNECTION);
        }
    }

    @Test
    void aClientMapsNoMoreThanItsMaxRingSize() {
        long refusals = count(FallbackReason.MEMORY_BUDGET);
        try (Node client = Node.smc(config().setMaxRingSize(RING));
                Node server = Node.smc().option(ChannelOption.SO_RCVBUF, MIB)) {
            Pair pair = Pair.connect(client.eager(), server.eager());

            pair.client().awaitFallback(FallbackReason.MEMORY_BUDGET);

            assertThat(pair.client().smc().fallback().message()).contains("maxRingSize");
            assertThat(count(FallbackReason.MEMORY_BUDGET)).isGreaterThan(refusals);
            assertThat(pair.exchange(MIB).client().receivedByFabric()).isZero();
        }
    }

    @Test
    @Causes("fallbacks reason=too_many_upgrades")
    void anUpgradeBeyondMaxPendingUpgradesIsTriedAgainLater() {
        try (Node client = Node.smc(config().setMaxPendingUpgrades(1).setHandshakeTimeout(Duration.ofHours(1)));
                Node server = Node.smc();
                Node plain = Node.epoll()) {
            client.mode(UpgradeMode.REQUIRED).startConnecting(plain.listen());
            End occupier = plain.accept();
            Pair pair = Pair.connect(client.mode(UpgradeMode.AUTO).eager(), server.eager());

            pair.client().awaitFallback(FallbackReason.TOO_MANY_UPGRADES);

            occupier.channel().close();
            pair.exchangeUntil(DataPath.SHARED_MEMORY).assertUsesFabric();
        }
    }

    @Test
    void aLongerMeetingTimeoutOutlastsAServerThatIsSlowToAccept() {
        ManualIoEventLoop stalling = new ManualIoEventLoop(Thread.currentThread(), SmcIoHandler.newFactory());
        try (Node client = Node.smc();
                Node server = Node.smc(Fabric.sharedMemory(), stalling)) {
            InetSocketAddress address = server.eager().listen();
            End patient = client.eager().connect(address);
            End usual =
                    client.option(SmcChannelOption.MEETING_TIMEOUT_MILLIS, null).connect(address);

            usual.awaitFallback(FallbackReason.NO_ANSWER);

            assertThat(patient.fallbackReason()).isEqualTo(FallbackReason.NOT_YET);
            eventually(() -> {
                stalling.runNow();
                assertThat(patient.smc().dataPath()).isEqualTo(DataPath.SHARED_MEMORY);
            });
        }
    }

    /** Its peer may require a fabric, and then sends no traffic that would bring another attempt. */
    @Test
    void aSilentConnectionThatFoundNoRoomGoesOnLookingForItsPeer() throws IOException {
        UnixSocket waiting = UnixSocket.open();
        try (Node client = Node.epoll();
                Node server = Node.smc(config().setMaxPendingUpgrades(1)).eager()) {
            Pair.connect(client, server);
            Pair refused = Pair.connect(client, server);
            refused.server().awaitFallback(FallbackReason.TOO_MANY_UPGRADES);
            refused.server().onLoop(() -> {}); // The look that follows a refusal at once is over.

            assertThat(waiting.listen(refused.meetingName())).isTrue();
            assertThat(waiting.awaitReadable((int) Waiting.DEADLINE.toMillis())).isTrue();
        } finally {
            waiting.close();
        }
    }

    /** In a new JVM, whose first meetings are slow. */
    @Test
    void aBurstOfConnectionsThatRequireAFabricAllGetOneOnAFewThreads() {
        try (Peer peer = Peer.start()) {
            peer.run(there -> {
                SmcIoHandlerConfig config = config().setRingSize(16 * KIB).setHandshakeTimeout(Waiting.DEADLINE);
                try (Node client = Node.smc(config).mode(UpgradeMode.REQUIRED);
                        Node server = Node.smc(config).mode(UpgradeMode.REQUIRED)) {
                    InetSocketAddress address = server.listen();
                    Stream.generate(() -> client.startConnecting(address))
                            .limit(1000)
                            .toList()
                            .forEach(Waiting::await);
                }
                assertThat(ManagementFactory.getThreadMXBean().getPeakThreadCount())
                        .isLessThan(100);
            });
        }
    }

    @Test
    @Causes("fallbacks reason=handshake_timeout")
    void aPeerThatStallsInTheHandshakeIsGivenUpOnAndTriedAgain() {
        ManualIoEventLoop stalling = new ManualIoEventLoop(Thread.currentThread(), SmcIoHandler.newFactory());
        try (Node client = Node.smc(config().setHandshakeTimeout(Duration.ofMillis(300)));
                Node server = Node.smc(Fabric.sharedMemory(), stalling)) {
            // The server waits at the meeting place, and then stands still.
            client.option(SmcChannelOption.UPGRADE_THRESHOLD, 1);
            Pair pair = Pair.connect(client, server.eager());
            pair.client().send(1);

            pair.client().awaitFallback(FallbackReason.HANDSHAKE_TIMEOUT);

            pair.server().answer();
            eventually(() -> {
                pair.client().send(1000);
                stalling.runNow();
                assertThat(pair.client().receivedByFabric()).as(pair::toString).isPositive();
            });
        }
    }

    @ParameterizedTest(name = "at the client: {0}")
    @ValueSource(booleans = {true, false})
    void idleRingsGoToBusyConnectionsAndComeBack(boolean atClient) {
        try (Node client = Node.smc(atClient ? roomFor(2) : config());
                Node server = Node.smc(atClient ? config() : roomFor(2))) {
            List<Pair> first = List.of(Pair.upgraded(client, server), Pair.upgraded(client, server));
            List<Pair> second = List.of(Pair.connect(client, server), Pair.connect(client, server));
            first.get(0).exchange(1000);

            keepBusyUntilOnFabric(second);

            for (Pair pair : first) {
                for (End end : List.of(pair.client(), pair.server())) {
                    end.awaitFallback(FallbackReason.RINGS_RELEASED);
                    eventually(() -> assertThat(end.pathEvents())
                            .containsExactly(
                                    new DataPathEvent(DataPath.SHARED_MEMORY, null),
                                    new DataPathEvent(DataPath.TCP, end.smc().fallback())));
                }
            }

            keepBusyUntilOnFabric(first);
        }
    }

    private static void keepBusyUntilOnFabric(List<Pair> pairs) {
        eventually(() -> {
            pairs.forEach(pair -> pair.exchange(16 * KIB));
            assertThat(pairs)
                    .allMatch(pair -> pair.client().smc().dataPath() == DataPath.SHARED_MEMORY
                            && pair.server().smc().dataPath() == DataPath.SHARED_MEMORY);
        });
    }
}
