package io.nettysmc.testsuite.behaviour;

import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Meters;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class AlwaysPollTest {
    private final Meters meters = new Meters();

    @AutoClose
    private final Node client = Node.smc(fabric(), config());

    @AutoClose
    private final Node server = Node.smc(fabric(), config());

    Fabric fabric() {
        return Fabric.sharedMemory();
    }

    private static SmcIoHandlerConfig config() {
        return new SmcIoHandlerConfig().setAlwaysPoll(true).setLinkIdleTimeout(Duration.ofMillis(200));
    }

    /** The pause is a scheduled task, so this also shows that those still run. */
    @Test
    void rareMessagesWakeNobody() {
        Pair pair = Pair.upgraded(client, server).exchange(1);
        meters.mark();
        for (int i = 0; i < 10; i++) {
            await(client.group().schedule(() -> {}, 10, TimeUnit.MILLISECONDS));
            pair.exchange(1);
        }
        assertThat(meters.grown("received path=" + fabric().path().name().toLowerCase(Locale.ROOT)))
                .isEqualTo(20);
        assertThat(meters.grown("sleeps")).isZero();
        assertThat(meters.grown("doorbells")).isZero();
    }

    @Test
    void aPlainPeerIsStillServed() {
        Pair.upgraded(client, server);
        try (Node plain = Node.epoll()) {
            meters.mark();
            Pair.connect(plain, server).exchange(100);
            eventually(() -> assertThat(meters.grown("received path=tcp")).isEqualTo(100));
        }
    }

    @Test
    void theLoopStopsPollingWithItsLastLink() {
        await(Pair.upgraded(client, server).client().channel().close());
        eventually(() -> {
            meters.mark();
            await(client.group().schedule(() -> {}, 20, TimeUnit.MILLISECONDS));
            assertThat(meters.grown("spins result=miss")).isZero();
        });
    }
}
