package io.nettysmc.testsuite.behaviour;

import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;

import io.netty.channel.ChannelOption;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** A graceful shutdown waits for closed connections, and for nothing else. */
class ShutdownTest {
    private static final int LINGER_SECONDS = 1;
    private static final int QUIETING_TURNS = 20;

    /** Nothing is left to wake the loop for an hour, so it must not go to sleep in the turn that ends the linger. */
    @Test
    void itEndsEvenIfATimerEndsTheLastConnectionEarlyInATurn() {
        try (Node server = Node.smc();
                Node client = Node.smc(new SmcIoHandlerConfig().setLinkIdleTimeout(Duration.ofHours(1)))) {
            Pair pair = Pair.upgraded(client.option(ChannelOption.SO_LINGER, LINGER_SECONDS), server);
            End writer = pair.client();
            pair.server().setReading(false);
            await(writer.send(2 * MIB));
            writer.onLoop(writer.channel()::close);
            for (int i = 0; i < QUIETING_TURNS; i++) {
                pair.server().onLoop(() -> {});
                writer.onLoop(() -> {});
            }

            // A scheduled task, since handing one over from this thread could leave a wake-up pending.
            writer.channel()
                    .eventLoop()
                    .schedule(
                            () -> {
                                TimeUnit.SECONDS.sleep(LINGER_SECONDS);
                                return client.group().shutdownGracefully(0, 1, TimeUnit.HOURS);
                            },
                            50,
                            TimeUnit.MILLISECONDS);

            await(client.group().terminationFuture());
            pair.server().setReading(true);
            pair.server().awaitCleanEnd(2 * MIB);
        }
    }
}
