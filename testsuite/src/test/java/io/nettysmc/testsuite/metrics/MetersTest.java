package io.nettysmc.testsuite.metrics;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.FunctionTimer;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.testsuite.support.Causes;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Meters;
import io.nettysmc.testsuite.support.MockTokens;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * Causes what each meter counts. Those that only RDMA moves are in {@link RdmaMetersTest}, and most reasons for TCP
 * are caused by the tests of limits and modes.
 */
class MetersTest {
    private static final int RING = 16 * KIB;

    private final Meters meters = new Meters();

    @AutoClose
    private final Node client = Node.smc(config());

    @AutoClose
    private Node server = Node.smc(config());

    @AutoClose
    private final Node plain = Node.epoll();

    private static SmcIoHandlerConfig config() {
        return new SmcIoHandlerConfig().setRingSize(RING).setMemoryBudget(MIB).setSpinLimit(Duration.ofMillis(20));
    }

    @Test
    @Causes({"connections path=tcp", "sent path=tcp", "received path=tcp", "flushes"})
    void trafficOnTcp() {
        Pair pair = Pair.connect(plain, server).exchange(100);
        await(pair.server().send(20));
        eventually(() -> {
            assertThat(meters.grown("connections path=tcp")).isEqualTo(1);
            assertThat(meters.grown("sent path=tcp")).isEqualTo(120);
            assertThat(meters.grown("received path=tcp")).isEqualTo(100);
            assertThat(meters.grown("flushes")).isEqualTo(2);
        });
    }

    @Test
    @Causes({"upgrades", "connections path=shared_memory", "links path=shared_memory", "memory.used"})
    void anUpgradeAndWhatItHolds() {
        FunctionTimer upgrades = (FunctionTimer) meters.get("upgrades");
        double nanosBefore = upgrades.totalTime(TimeUnit.NANOSECONDS);
        long start = System.nanoTime();
        Pair.upgraded(client, server);
        eventually(() -> {
            assertThat(meters.grown("upgrades")).isEqualTo(2);
            assertThat(upgrades.totalTime(TimeUnit.NANOSECONDS) - nanosBefore)
                    .isBetween(1e3, 2.0 * (System.nanoTime() - start));
            assertThat(meters.grown("connections path=shared_memory")).isEqualTo(2);
            assertThat(meters.grown("connections path=tcp")).isZero();
            assertThat(meters.grown("links path=shared_memory")).isEqualTo(2);
            assertThat(meters.grown("memory.used")).isBetween(2L * RING, 8L * RING);
        });
    }

    @Test
    @Causes("memory.max")
    void eachGroupAddsItsBudget() {
        assertThat(meters.grown("memory.max")).isEqualTo(2 * MIB);
        server.close();
        server = Node.smc(config().setMemoryBudget(3 * MIB));
        assertThat(meters.grown("memory.max")).isEqualTo(4 * MIB);
    }

    @Test
    void gaugesFallBackWhenAllIsClosedAndCountersDoNot() {
        Pair.connect(plain, server);
        Pair.upgraded(client, server);
        client.close();
        server.close();
        assertThat(meters.grown("connections path=tcp")).isZero();
        assertThat(meters.grown("memory.max")).isZero();
        assertThat(meters.grown("connections path=shared_memory")).isZero();
        assertThat(meters.grown("links path=shared_memory")).isZero();
        assertThat(meters.grown("memory.used")).isZero();
        assertThat(meters.grown("upgrades")).isEqualTo(2);
    }

    @Test
    @Causes({
        "sent path=shared_memory",
        "received path=shared_memory",
        "waits resource=peer_window",
        "detours",
        "window.updates"
    })
    void aReaderThatStops() {
        Pair pair = Pair.upgraded(client, server).assertUsesFabric();
        pair.server().setReading(false);
        pair.client().onLoop(meters::mark);
        await(pair.client().send(4 * RING));
        assertThat(meters.grown("waits resource=peer_window")).isPositive();
        assertThat(meters.grown("detours")).isEqualTo(1);
        long sent = meters.grown("sent path=shared_memory");
        assertThat(sent).isBetween((long) RING, 2L * RING);
        assertThat(meters.grown("received path=shared_memory")).isLessThan(sent);

        pair.server().setReading(true);
        eventually(() -> {
            assertThat(meters.grown("received path=shared_memory")).isEqualTo(sent);
            assertThat(meters.grown("window.updates")).isPositive();
        });
    }

    @Test
    @Causes({"spins result=hit", "spins result=miss", "sleeps"})
    void loopsSpinWhileBusyAndThenSleep() {
        Pair pair = Pair.upgraded(client, server);
        eventually(() -> {
            pair.server().answer();
            pair.client().answer();
            pair.client().onLoop(() -> pair.client().send(1));
            eventually(() -> assertThat(meters.grown("spins result=hit")).isPositive());
            meters.mark();
            pair.client().stopAnswering();
            eventually(() -> assertThat(meters.grown("sleeps")).isPositive());
            assertThat(meters.grown("spins result=miss")).isPositive();
        });
    }

    @Test
    @Causes("doorbells")
    void aSleepingPeerIsWoken() {
        Pair pair = Pair.upgraded(client, server);
        meters.mark();
        eventually(() -> {
            pair.exchange(1);
            assertThat(meters.grown("doorbells")).isPositive();
        });
    }

    @Test
    @Causes("fallbacks reason=memory_budget")
    void fallbacksAreCountedByReason() {
        try (Node poor = Node.smc(config().setMemoryBudget(0))) {
            Pair.connect(client.eager(), poor.eager()).server().awaitFallback(FallbackReason.MEMORY_BUDGET);
            assertThat(meters.grown("fallbacks reason=memory_budget")).isPositive();
            assertThat(meters.grown("fallbacks reason=link_limit")).isZero();
            assertThat(meters.grown("returns")).isZero();
        }
    }

    @Test
    @Causes({"returns", "fallbacks reason=rings_released"})
    void aReturnToTcp() {
        End moving = Pair.upgraded(client, server).client();
        await(moving.channel().deregister());
        await(client.group().register(moving.channel()));
        eventually(() -> {
            assertThat(meters.grown("returns")).isEqualTo(2);
            assertThat(meters.grown("fallbacks reason=rings_released")).isGreaterThanOrEqualTo(2);
        });
    }

    @Test
    @Causes("fallbacks reason=link_limit")
    void noRoomForALink() {
        try (Node full = Node.smc(config().setMaxLinks(0))) {
            Pair.connect(client.eager(), full.eager()).server().awaitFallback(FallbackReason.LINK_LIMIT);
        }
    }

    @Test
    @Causes("fallbacks reason=version_mismatch")
    void aPeerOfALaterRelease() throws IOException {
        meetPeerThatSays(ours -> new byte[] {(byte) (ours[0] + 1)}, FallbackReason.VERSION_MISMATCH);
    }

    @Test
    @Causes("fallbacks reason=protocol_error")
    void aPeerThatCutsAMessageShort() throws IOException {
        meetPeerThatSays(ours -> Arrays.copyOf(ours, 1), FallbackReason.PROTOCOL_ERROR);
    }

    /** Stands in for a plain server on the side channel, with what {@code answer} makes of a true message. */
    private void meetPeerThatSays(UnaryOperator<byte[]> answer, FallbackReason reason) throws IOException {
        Pair pair = Pair.connect(client.option(SmcChannelOption.UPGRADE_THRESHOLD, 1), plain);
        UnixSocket visitor = UnixSocket.open();
        try {
            eventually(() -> {
                pair.exchange(1);
                assertThat(visitor.connect(pair.meetingName())).isEqualTo(UnixSocket.Answer.CONNECTED);
            });
            visitor.send(answer.apply(new MockTokens(false, 0).message(MockTokens.VERSION)));
            pair.client().awaitFallback(reason);
        } finally {
            visitor.close();
        }
    }
}
