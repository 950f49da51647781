package io.nettysmc.engine.shm;

import static io.nettysmc.engine.shm.RealEnd.RING;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.linux.Descriptors;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.rendezvous.Endpoints;
import io.nettysmc.engine.settings.Limits;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.shm.TurnedLoop.End;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.upgrade.Budget;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two groups share their links among their loops. Time stands still unless a test moves it. */
class ManyLoopsTest {
    private static final boolean FULL = Boolean.getBoolean("smc.full");
    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final Limits LIMITS =
            new Limits(1 << 30, 1 << 30, RING, RING, RING, 8192, 8192, 1024, 1L << 40, IDLE_NANOS);

    private record Pair(End client, End server) {}

    private final Budget clientBudget = new Budget(LIMITS);
    private final Budget serverBudget = new Budget(LIMITS);
    private final List<TurnedLoop> loops = new ArrayList<>();
    private final List<Pair> pairs = new ArrayList<>();
    private ServerSocketChannel listener;
    private long heldBefore;
    private long now;
    private int threshold;

    @BeforeEach
    void listen() throws IOException {
        Linux.probe();
        listener = ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        heldBefore = Descriptors.held();
    }

    @AfterEach
    void everythingComesBack() throws Exception {
        end(List.copyOf(loops));
        Descriptors.awaitDisposal();
        assertThat(Descriptors.held()).isLessThanOrEqualTo(heldBefore);
        assertThat(clientBudget.use().links() + serverBudget.use().links()).isZero();
        listener.close();
    }

    @ParameterizedTest(name = "{0} connecting at once")
    @ValueSource(ints = {1, 48})
    void linksGrowWithTheSumOfTheLoopsAndEachLoopPollsOne(int burst) throws Exception {
        int count = FULL ? 128 : 12;
        List<TurnedLoop> clients = group(clientBudget, count);
        List<TurnedLoop> servers = group(serverBudget, count);
        List<List<TurnedLoop>> routes = new ArrayList<>();
        clients.forEach(client -> servers.forEach(server -> routes.add(List.of(client, server))));
        Collections.shuffle(routes, new Random(burst));
        for (List<TurnedLoop> route : routes.subList(0, Math.min(4096, routes.size()))) {
            connect(route.get(0), route.get(1));
            if (pairs.size() % burst == 0) {
                awaitMoves();
            }
        }
        awaitMoves();
        Descriptors.awaitDisposal();

        long links = serverBudget.use().links();
        assertThat(links)
                .isBetween((long) count, 2L * count - 1)
                .isEqualTo(clientBudget.use().links());
        assertThat(Descriptors.held() - heldBefore)
                .as("a socket and a mapping at each end of each connection and link")
                .isLessThanOrEqualTo(4 * (pairs.size() + links));
        assertThat(loops).allMatch(loop -> loop.fabric.poller.polledLinks() == 1);
        for (Pair pair : pairs) {
            assertWakesBothWays(pair);
        }
    }

    @Test
    void aLinkStaysWhileOtherLoopsSignalByItAndForItsIdleTimeAfter() throws Exception {
        Pair crossing = cross(group(clientBudget, 2), group(serverBudget, 2));
        close(pairs.subList(0, 2));
        pass(10 * IDLE_NANOS);
        assertWakesBothWays(crossing);

        close(List.of(crossing));
        pass(IDLE_NANOS / 2);
        assertThat(List.of(clientBudget.use().links(), serverBudget.use().links()))
                .containsOnly(2L);
        pass(IDLE_NANOS / 2);
        assertThat(List.of(clientBudget.use().links(), serverBudget.use().links()))
                .containsOnly(0L);
    }

    @Test
    void aConnectionOutlivesTheLoopsThatOwnItsOutlets() throws Exception {
        List<TurnedLoop> clients = group(clientBudget, 2);
        List<TurnedLoop> servers = group(serverBudget, 2);
        Pair crossing = cross(clients, servers);

        end(List.of(clients.get(1), servers.get(0)));

        assertWakesBothWays(crossing);
        Pair later = connect(clients.get(0), servers.get(1));
        awaitMoves();
        assertWakesBothWays(later);
    }

    /** A fault closes a link in this way. Its socket stays open, since another loop signals by it. */
    @ParameterizedTest(name = "at the client: {0}")
    @ValueSource(booleans = {true, false})
    void aLoopThatHasClosedItsLinkGetsANewOne(boolean atClient) throws Exception {
        List<TurnedLoop> clients = group(clientBudget, 2);
        List<TurnedLoop> servers = group(serverBudget, 2);
        Pair crossing = cross(clients, servers);
        close(pairs.subList(0, 2));

        (atClient ? clients.get(1) : servers.get(0)).fabric.close();

        Pair later = connect(clients.get(1), servers.get(0));
        runUntil(() -> later.client.hasMoved() && later.server.hasMoved());
        assertWakesBothWays(later);
        assertWakesBothWays(crossing);
    }

    /** The TCP sockets stay open here, so only the links can tell. */
    @Test
    void everyLoopLearnsThatThePeersLinksHaveClosed() throws Exception {
        List<TurnedLoop> clients = group(clientBudget, 2);
        List<TurnedLoop> servers = group(serverBudget, 2);
        cross(clients, servers);

        clients.forEach(client -> client.fabric.close());

        runUntil(() -> servers.stream().noneMatch(server -> server.fabric.isBusy()));
        assertThat(serverBudget.use().links()).isZero();
    }

    @ParameterizedTest(name = "at the client: {0}")
    @ValueSource(booleans = {true, false})
    void tenTimesTheConnectionsThatFitStayOnTcpQuietlyAndMoveWhenThereIsRoom(boolean atClient) throws Exception {
        int room = 6;
        long bytes = room * 2L * RING;
        Budget small = new Budget(new Limits(bytes, bytes, RING, RING, RING, 8, 8, 1024, 1L << 40, IDLE_NANOS));
        TurnedLoop client = group(atClient ? small : clientBudget, 1).get(0);
        TurnedLoop server = group(atClient ? serverBudget : small, 1).get(0);
        for (int i = 0; i < 10 * room; i++) {
            connect(client, server);
        }
        keepBusy(30);
        List<Long> before = List.of(failures(client), failures(server));

        keepBusy(32);

        assertThat(List.of(failures(client) - before.get(0), failures(server) - before.get(1)))
                .as("one try in eight seconds")
                .allMatch(count -> count > 0 && count <= 5 * 9 * room);
        List<Pair> moved = moved();
        assertThat(moved).hasSize(room);
        pairs.removeAll(moved);
        assertThat(pairs.stream().flatMap(pair -> Stream.of(pair.client, pair.server)))
                .allMatch(end -> end.upgrade.status().refusal().reason() == Reason.MEMORY_BUDGET);

        close(moved);
        keepBusy(9);
        assertThat(moved()).hasSize(room);
    }

    @Test
    void aBurstOfMovesIsSpreadOutAndAllMove() throws Exception {
        TurnedLoop client = group(clientBudget, 1).get(0);
        TurnedLoop server = group(serverBudget, 1).get(0);
        threshold = SocketSettings.LEARNT;
        for (int i = 0; i < 200; i++) {
            connect(client, server);
        }
        // The server passes the threshold on all of them before the client has passed it on any.
        for (int i = 0; i < 16; i++) {
            for (Pair pair : pairs) {
                pair.server.sendByte();
            }
            server.turn();
        }
        assertThat(serverBudget.use().pendingUpgrades()).isEqualTo(128);

        keepBusy(8);

        assertThat(moved()).hasSameSizeAs(pairs);
    }

    /** Passes the threshold on every connection four times a second. */
    private void keepBusy(int seconds) throws IOException {
        for (int step = 0; step < 4 * seconds; step++) {
            for (int i = 0; i < (threshold == 0 ? 1 : 16); i++) {
                for (Pair pair : pairs) {
                    pair.client.sendByte();
                }
                pass(0);
            }
            pass(TimeUnit.MILLISECONDS.toNanos(250));
        }
    }

    private List<Pair> moved() {
        return pairs.stream()
                .filter(pair -> pair.client.hasMoved() && pair.server.hasMoved())
                .toList();
    }

    private static long failures(TurnedLoop loop) {
        return Stream.of(Reason.values())
                .mapToLong(loop.fabric.loop.counters()::get)
                .sum();
    }

    /** Links each client to one server. Returns a connection across, whose ends signal by other loops' links. */
    private Pair cross(List<TurnedLoop> clients, List<TurnedLoop> servers) throws Exception {
        connect(clients.get(0), servers.get(0));
        connect(clients.get(1), servers.get(1));
        awaitMoves();
        Pair crossing = connect(clients.get(0), servers.get(1));
        awaitMoves();
        assertThat(serverBudget.use().links()).isEqualTo(2);
        return crossing;
    }

    private List<TurnedLoop> group(Budget budget, int size) {
        List<TurnedLoop> group = Stream.generate(() -> new TurnedLoop(budget, () -> now))
                .limit(size)
                .toList();
        loops.addAll(group);
        return group;
    }

    private Pair connect(TurnedLoop client, TurnedLoop server) throws IOException {
        InetSocketAddress address = (InetSocketAddress) listener.getLocalAddress();
        SocketChannel connecting = SocketChannel.open(address);
        InetSocketAddress source = (InetSocketAddress) connecting.getLocalAddress();
        Pair pair = new Pair(
                client.new End(take(connecting), new Endpoints(source, address, true), threshold),
                server.new End(take(listener.accept()), new Endpoints(address, source, false), threshold));
        pairs.add(pair);
        return pair;
    }

    private static InetSocket take(SocketChannel channel) throws IOException {
        channel.configureBlocking(false);
        channel.socket().setTcpNoDelay(true);
        return InetSocket.adoptTcp(Descriptors.takeFrom(channel));
    }

    private void awaitMoves() {
        runUntil(() -> pairs.stream()
                .allMatch(pair -> pair.client.closed
                        || pair.server.closed
                        || (pair.client.hasMoved() && pair.server.hasMoved())));
    }

    private void assertWakesBothWays(Pair pair) throws IOException {
        assertWakes(pair.client, pair.server);
        assertWakes(pair.server, pair.client);
    }

    private void assertWakes(End sender, End receiver) throws IOException {
        long before = receiver.received;
        sender.sendByte();
        runUntil(() -> receiver.received > before);
        assertThat(receiver.connection.traffic().tcpBytesRead()).isZero();
    }

    private void close(List<Pair> closing) throws IOException {
        closeEnds(closing.stream()
                .flatMap(pair -> Stream.of(pair.client, pair.server))
                .toList());
    }

    private void closeEnds(List<End> ends) throws IOException {
        for (End end : ends) {
            end.close();
        }
        runUntil(() -> ends.stream().allMatch(end -> end.closed));
    }

    private void end(List<TurnedLoop> ending) throws IOException {
        closeEnds(ending.stream().flatMap(loop -> loop.ends.stream()).toList());
        ending.forEach(TurnedLoop::close);
        loops.removeAll(ending);
    }

    private void pass(long nanos) {
        now += nanos;
        runUntil(() -> true);
    }

    /** Runs until the condition holds and all loops sleep. */
    private void runUntil(BooleanSupplier condition) {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
        boolean woken;
        do {
            assertThat(deadline - System.nanoTime()).as("time left to wait").isPositive();
            woken = false;
            for (TurnedLoop loop : loops) {
                woken |= loop.turn();
            }
        } while (woken || !condition.getAsBoolean());
    }
}
