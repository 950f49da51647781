package io.nettysmc.testsuite.process;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.Scale;
import io.nettysmc.testsuite.support.Waiting;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A peer that is stopped, as by a debugger or a long collection, is waited for, and stalls nobody else. */
class PausedPeerTest {
    private static final Duration HANDSHAKE_TIMEOUT = Duration.ofSeconds(2);
    private static final int CHUNK = 64 * KIB;
    /** More than the ring and the kernel together will take. */
    private static final int CHUNKS = 1024;

    @AutoClose
    private final Peer peer = Peer.start();

    @AutoClose
    private final Node node = Node.smc(new SmcIoHandlerConfig().setHandshakeTimeout(HANDSHAKE_TIMEOUT));

    @AutoClose
    private final Node bystander = Node.smc();

    /** Traffic brings another attempt after one that timed out, but not to a connect that requires a fabric. */
    @AutoClose
    private final Node strict = Node.smc(new SmcIoHandlerConfig().setHandshakeTimeout(Waiting.DEADLINE))
            .mode(UpgradeMode.REQUIRED);

    @Test
    void itsConnectionsResumeIntact() {
        InetSocketAddress address = peer.get(there -> there.answering().listen());
        End auto = connectAndUpgrade(address);
        End closing = connectAndUpgrade(address);
        End required = strict.connect(address);
        peer.run(there -> {
            there.accept();
            there.accept().stopAnswering();
            there.accept().awaitPath(DataPath.SHARED_MEMORY);
        });
        Pair others = Pair.connect(node, bystander).exchangeUntil(DataPath.SHARED_MEMORY);

        peer.pause();
        long resumeAt = System.nanoTime() + TimeUnit.SECONDS.toNanos(Scale.of(3, 30));
        End late = node.connect(address);
        List<End> writers = List.of(auto, required, late);
        List<Future<Void>> streams =
                writers.stream().map(end -> end.stream(CHUNK, CHUNKS)).toList();
        await(closing.send(MIB));
        await(closing.channel().close());
        Waiting.eventually(
                () -> assertThat(writers).noneMatch(end -> end.channel().isWritable()));
        do {
            others.assertUsesFabric();
        } while (System.nanoTime() - resumeAt < 0);
        assertThat(streams).noneMatch(Future::isDone);
        assertThat(writers)
                .allMatch(end -> end.events().isEmpty() && !end.channel().isWritable());
        peer.resume();

        streams.forEach(Waiting::await);
        writers.forEach(end -> end.awaitReceived(end.sent()));
        assertThat(List.of(auto, required)).allMatch(end -> end.smc().dataPath() == DataPath.SHARED_MEMORY);
        long total = closing.sent();
        peer.run(there -> there.ends().get(1).awaitCleanEnd(total));
    }

    @Test
    void aChannelLeavesItsLoopWithoutThePeersConsent() {
        End end = connectAndUpgrade(peer.get(there -> there.answering().listen()));
        peer.pause();
        await(end.send(1000));

        await(end.channel().deregister());
        await(bystander.group().register(end.channel()));
        end.send(1000);
        peer.resume();

        end.awaitReceived(end.sent());
        upgrade(end);
    }

    private End connectAndUpgrade(InetSocketAddress address) {
        return upgrade(node.connect(address));
    }

    private static End upgrade(End end) {
        long before = end.receivedByFabric();
        eventually(() -> {
            end.send(CHUNK);
            end.awaitReceived(end.sent());
            assertThat(end.receivedByFabric()).as(end::toString).isGreaterThan(before);
        });
        return end;
    }
}
