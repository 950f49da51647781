package io.nettysmc.testsuite.behaviour;

import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What a group learns from its connections, and what idle ones give back. */
class WhenToMoveTest {
    @AutoClose
    private final Node client = Node.smc().patient();

    @AutoClose
    private final Node server = Node.smc().patient();

    private final InetSocketAddress address = server.listen();

    private Pair exchange(InetSocketAddress target, int count) {
        Pair pair = Pair.connect(client, server, target);
        for (int i = 0; i < count; i++) {
            pair.exchange(64);
        }
        return pair;
    }

    private void teach(int exchanges) {
        for (int i = 0; i < 16; i++) {
            Pair pair = exchange(address, exchanges);
            await(pair.client().channel().close());
            pair.server().awaitEvent(End.Event.INACTIVE);
        }
    }

    @Test
    void whereConnectionsAreShortOnlyALongOneMoves() {
        teach(2);

        Pair pair = exchange(address, 100);
        assertThat(pair.client().fallbackReason()).isEqualTo(FallbackReason.NOT_YET);
        assertThat(pair.server().fallbackReason()).isEqualTo(FallbackReason.NOT_YET);
        pair.exchange(8 * MIB).exchangeUntil(DataPath.SHARED_MEMORY).assertUsesFabric();
        exchange(server.listen(), 10).client().awaitPath(DataPath.SHARED_MEMORY);
    }

    @Test
    void aThresholdThatIsSetHolds() {
        teach(2);

        client.option(SmcChannelOption.UPGRADE_THRESHOLD, 64 * 1024);
        Pair pair = exchange(address, 0);
        pair.server().channel().config().setOption(SmcChannelOption.UPGRADE_THRESHOLD, 64 * 1024);
        pair.exchange(MIB).client().awaitPath(DataPath.SHARED_MEMORY);
    }

    @Test
    void whereConnectionsAreLongTheNextMovesAtItsFirstExchange() {
        teach(100);

        exchange(address, 1).client().awaitPath(DataPath.SHARED_MEMORY);
    }

    @Test
    void idleRingsGiveTheirPagesBackAndStayInUse() throws IOException {
        Pair pair = exchange(address, 10);
        pair.client().awaitPath(DataPath.SHARED_MEMORY);
        long before = residentSharedKib();
        for (int burst = 0; burst < 2; burst++) {
            pair.exchange(8 * MIB);
            assertThat(residentSharedKib()).isGreaterThan(before + 128);

            eventually(() -> assertThat(residentSharedKib()).isLessThanOrEqualTo(before + 32));
            pair.exchange(64).assertUsesFabric();
        }
    }

    private static long residentSharedKib() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/smaps_rollup")).stream()
                .filter(line -> line.startsWith("Pss_Shmem:"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
    }
}
