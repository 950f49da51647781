package io.nettysmc.testsuite.process;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.netty.channel.ChannelFuture;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcChannelSnapshot;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.Waiting;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What must hold between two processes on any fabric. One peer serves all tests but those that end it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class TwoProcessContract {
    static final int RING = 64 * KIB;

    /** What this process is to the connection. */
    enum Role {
        CLIENT,
        SERVER
    }

    /** A way for a process to end with its connection open. */
    enum Death {
        EXIT,
        HALT
    }

    private final Fabric fabric;
    private final Node node;
    private Peer peer;

    TwoProcessContract(Fabric fabric) {
        this.fabric = fabric;
        this.node = newNode(fabric);
    }

    /** The sizes of the messages that cross the upgrade. */
    abstract IntStream sizes();

    /** Checks the end of a stream whose writer died after {@code written} bytes, its writes having succeeded. */
    abstract void assertEndAfterDeath(End reader, long written);

    private static Node newNode(Fabric fabric) {
        return Node.smc(fabric, new SmcIoHandlerConfig().setRingSize(RING).setHandshakeTimeout(Waiting.DEADLINE));
    }

    @BeforeEach
    void preparePeer() {
        if (peer == null) {
            Fabric chosen = fabric;
            peer = Peer.start().use(() -> newNode(chosen));
        }
    }

    @AfterEach
    void closeChannels() {
        node.closeChannels();
        if (peer != null) {
            peer.run(Node::closeChannels);
        }
    }

    @AfterAll
    void stop() {
        node.close();
        if (peer != null) {
            peer.close();
        }
    }

    private End connect(Role role, UpgradeMode mode) {
        node.mode(mode);
        peer.run(there -> there.mode(mode));
        if (role == Role.CLIENT) {
            node.connect(peer.get(Node::listen));
            peer.run(Node::accept);
        } else {
            InetSocketAddress address = node.listen();
            peer.run(there -> there.connect(address));
            node.accept();
        }
        return node.end();
    }

    /** Connects as a user does, and sends both ways until both ends have moved. */
    private End connectAndUpgrade(Role role) {
        End end = connect(role, UpgradeMode.AUTO);
        eventually(() -> {
            exchange(end, 16 * KIB, 2);
            assertBothOnFabric(end);
        });
        return end;
    }

    private void assertBothOnFabric(End end) {
        assertThat(end.smc().dataPath()).as(end::toString).isEqualTo(fabric.path());
        assertThat(peer.<DataPath>get(there -> there.end().smc().dataPath())).isEqualTo(fabric.path());
    }

    /** Streams both ways at once, and waits until all has arrived. Both ends must have sent alike so far. */
    private void exchange(End end, int size, int count) {
        long total = end.sent() + (long) size * count;
        Future<Void> written = end.stream(size, count);
        peer.run(there -> {
            await(there.end().stream(size, count));
            there.end().awaitReceived(total);
        });
        await(written);
        end.awaitReceived(total);
    }

    @ParameterizedTest
    @MethodSource("sizes")
    void bytesCrossTheUpgradeBothWaysAtOnce(int size) {
        End end = connect(size % 2 == 0 ? Role.CLIENT : Role.SERVER, UpgradeMode.AUTO);
        int count = Math.max(2, Math.min(40, 4 * RING / size));

        eventually(() -> {
            exchange(end, size, count);
            assertBothOnFabric(end);
        });
        long before = end.receivedByFabric();
        long beforeThere = peer.get(there -> there.end().receivedByFabric());
        exchange(end, size, count);

        assertBothOnFabric(end);
        // Either end may be too late to send its first bytes by TCP, but not both.
        SmcChannelSnapshot snapshot = end.smc().snapshot();
        assertThat(snapshot.tcpBytesRead() + snapshot.tcpBytesWritten()).isPositive();
        assertThat(end.receivedByFabric()).isGreaterThan(before);
        assertThat(peer.<Long>get(there -> there.end().receivedByFabric())).isGreaterThan(beforeThere);
    }

    @Test
    void everySizeTravelsByTheFabricAloneWhenRequired() {
        End end = connect(Role.CLIENT, UpgradeMode.REQUIRED);
        assertBothOnFabric(end);

        sizes().forEach(size -> exchange(end, size, 3));

        assertThat(end.receivedByFabric()).isEqualTo(end.sent());
        assertThat(peer.<Long>get(there -> there.end().receivedByFabric())).isEqualTo(end.sent());
    }

    @ParameterizedTest
    @EnumSource
    void aMebibyteWrittenJustBeforeCloseArrives(Role role) {
        End end = connectAndUpgrade(role);
        long total = end.sent() + MIB;
        peer.run(there -> there.end().setReading(false));

        ChannelFuture written = end.send(MIB);
        await(end.channel().close());

        await(written);
        peer.run(there -> {
            there.end().setReading(true);
            there.end().awaitCleanEnd(total);
        });
    }

    @Test
    void aMebibyteWrittenJustBeforeCloseArrivesWhenItStartsTheUpgrade() {
        End end = connect(Role.CLIENT, UpgradeMode.AUTO);

        end.send(MIB);
        end.channel().close();

        peer.run(there -> there.end().awaitCleanEnd(MIB));
    }

    @Test
    void bothEndsWriteAMebibyteBeforeEitherReads() {
        End end = connectAndUpgrade(Role.CLIENT);
        long total = end.sent() + MIB;
        end.setReading(false);
        peer.run(there -> there.end().setReading(false));

        ChannelFuture written = end.send(MIB);
        peer.run(there -> await(there.end().send(MIB)));
        await(written);

        end.setReading(true);
        peer.run(there -> {
            there.end().setReading(true);
            there.end().awaitReceived(total);
        });
        end.awaitReceived(total);
        assertBothOnFabric(end);
    }

    @ParameterizedTest
    @EnumSource
    void aHalfClosedConnectionStillCarriesTheAnswer(Role role) {
        End end = connectAndUpgrade(role);
        long asked = end.sent() + RING + 1;
        long answered = end.sent() + 3 * RING;
        long byFabric = end.receivedByFabric();
        peer.run(there -> there.end().channel().config().setAllowHalfClosure(true));

        end.send(RING + 1);
        await(end.channel().shutdownOutput());
        peer.run(there -> {
            there.end().awaitEvent(End.Event.INPUT_SHUTDOWN);
            assertThat(there.end().received()).isEqualTo(asked);
            await(there.end().send(3 * RING));
            there.end().channel().close();
        });

        end.awaitCleanEnd(answered);
        assertThat(end.receivedByFabric()).isGreaterThan(byFabric);
    }

    @ParameterizedTest
    @EnumSource
    void aResetIsAnException(Role role) {
        End end = connectAndUpgrade(role);

        peer.run(there -> await(there.end().reset()));

        assertReset(end);
    }

    @Test
    void closingWithUnreadInputResets() {
        End end = connectAndUpgrade(Role.CLIENT);
        peer.run(there -> there.end().setReading(false));
        await(end.send(100));
        // Another connection's bytes cannot overtake those on the same link.
        connectAndUpgrade(Role.CLIENT);
        peer.run(there -> await(there.ends().get(0).channel().close()));

        assertReset(end);
    }

    private static void assertReset(End end) {
        end.awaitEvent(End.Event.INACTIVE);
        assertThat(end.events()).containsExactly(End.Event.EXCEPTION, End.Event.INACTIVE);
        assertThat(end.exceptions().get(0)).isInstanceOf(IOException.class).hasMessageContaining("reset");
    }

    @Test
    void aReaderThatIsKilledWithUnreadBytesResets() {
        List<End> writers =
                List.of(connectAndUpgrade(Role.CLIENT), connectAndUpgrade(Role.SERVER), connectAndUpgrade(Role.CLIENT));
        peer.run(there -> there.ends().forEach(end -> end.setReading(false)));
        writers.forEach(end -> await(end.send(100)));
        // The third one's bytes are taken out of their ring.
        peer.run(there -> await(there.end().channel().deregister()));
        writers.get(2).awaitPath(DataPath.TCP);
        peer.pause(); // Or the FIN would make it read.
        await(writers.get(1).channel().shutdownOutput());

        try (Peer dying = peer) {
            peer = null;
            dying.kill();
        }

        writers.forEach(TwoProcessContract::assertReset);
    }

    /** Less than a ring, and so much that most of it overflows. */
    Stream<Arguments> deaths() {
        return Stream.of(
                arguments(Death.EXIT, RING / 2),
                arguments(Death.HALT, RING / 2),
                arguments(Death.EXIT, MIB),
                arguments(Death.HALT, MIB));
    }

    @ParameterizedTest
    @MethodSource("deaths")
    void theWritersDeathLosesNothingSilently(Death death, int length) {
        End end = connectAndUpgrade(Role.SERVER);
        long total = end.received() + length;
        end.setReading(false);

        try (Peer dying = peer) {
            peer = null;
            dying.runLast(there -> {
                await(there.end().send(length));
                if (death == Death.HALT) {
                    Runtime.getRuntime().halt(0);
                }
                System.exit(0);
            });
        }
        end.setReading(true);

        assertEndAfterDeath(end, total);
    }
}
