package io.nettysmc.testsuite.behaviour;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.engine.ProcessState;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** How much shared memory a connection is given, and how much of it it touches. */
class RingMemoryTest {
    private static final int USUAL = 256 * KIB;
    private static final int BULK = 4096 * KIB;

    /** One end's ring memory, after an upgrade in which only the client sent, in messages of {@code size}. */
    private static long ringMemoryAfter(int size, SmcIoHandlerConfig clientConfig) {
        try (Node client = Node.smc(clientConfig).patient();
                Node server = Node.smc().patient()) {
            long before = ProcessState.CURRENT.budget.totalMemoryUsed();
            Pair pair = Pair.connect(client, server);
            for (int i = 0; i < 16; i++) {
                pair.client().send(size);
                pair.server().awaitReceived(pair.client().sent());
            }
            pair.awaitPath(DataPath.SHARED_MEMORY).assertUsesFabric();
            return (ProcessState.CURRENT.budget.totalMemoryUsed() - before) / 2;
        }
    }

    @Test
    void smallMessagesGetTheUsualRings() {
        assertThat(ringMemoryAfter(64, new SmcIoHandlerConfig())).isEqualTo(2 * USUAL);
    }

    @Test
    void onlyTheDirectionOfBulkGetsALargeRing() {
        assertThat(ringMemoryAfter(64 * KIB, new SmcIoHandlerConfig())).isEqualTo(USUAL + BULK);
    }

    @Test
    void aRingSizeThatWasSetHoldsForBulkToo() {
        assertThat(ringMemoryAfter(64 * KIB, new SmcIoHandlerConfig().setRingSize(USUAL)))
                .isEqualTo(2 * USUAL);
    }

    @Test
    void requestsAndAnswersStayInTheFirstPageOfEachRing() throws IOException {
        try (Node client = Node.smc();
                Node server = Node.smc().answering()) {
            Pair pair = Pair.upgraded(client, server);
            long before = residentSharedBytes();

            while (pair.client().sent() < USUAL) {
                pair.client().send(1000);
                pair.client().awaitReceived(pair.client().sent());
            }

            assertThat(pair.client().receivedByFabric()).isEqualTo(pair.client().sent());
            // Both ends map both rings, which would come to four times USUAL.
            assertThat(residentSharedBytes()).isPositive().isLessThanOrEqualTo(before + USUAL);
        }
    }

    private static long residentSharedBytes() throws IOException {
        long kib = 0;
        boolean shared = false;
        for (String line : Files.readAllLines(Path.of("/proc/self/smaps"))) {
            if (line.matches("\\p{XDigit}+-.*")) {
                shared = line.contains("/memfd:");
            } else if (shared && line.startsWith("Rss:")) {
                kib += Long.parseLong(line.replaceAll("\\D", ""));
            }
        }
        return kib * KIB;
    }
}
