package io.nettysmc.testsuite.behaviour;

import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.ManualIoEventLoop;
import io.nettysmc.channel.SmcIoHandler;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.engine.ProcessState;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A graceful shutdown waits for closed connections, and for nothing else. */
class ShutdownTest {
    private static final int LINGER_SECONDS = 1;
    private static final int QUIETING_TURNS = 20;

    /** The test turns both loops, so the linger's timer is due in the shutdown's first turn, and nothing else is. */
    @Test
    void itDoesNotSleepInATurnWhoseTimerEndsTheLastConnection() throws InterruptedException {
        ManualIoEventLoop clientLoop = manualLoop();
        ManualIoEventLoop serverLoop = manualLoop();
        try (Node server = Node.smc(Fabric.sharedMemory(), serverLoop).eager();
                Node client = Node.smc(Fabric.sharedMemory(), clientLoop).eager()) {
            Pair pair = Pair.connect(client.option(ChannelOption.SO_LINGER, LINGER_SECONDS), server);
            End writer = pair.client();
            Runnable turn = () -> {
                clientLoop.runNow();
                serverLoop.runNow();
            };
            eventually(() -> {
                turn.run();
                assertThat(Arrays.asList(writer.fallbackReason(), pair.server().fallbackReason()))
                        .containsOnlyNulls();
            });
            pair.server().setReading(false);
            ChannelFuture written = writer.send(MIB);
            eventually(() -> {
                turn.run();
                assertThat(written.isSuccess()).isTrue();
            });
            ChannelFuture closed = writer.channel().close();
            IntStream.range(0, QUIETING_TURNS).forEach(i -> turn.run());
            TimeUnit.SECONDS.sleep(LINGER_SECONDS);
            long sleeps = ProcessState.CURRENT.totals.get(Counter.SLEEPS);

            clientLoop.shutdownGracefully(0, 1, TimeUnit.HOURS);
            eventually(() -> {
                clientLoop.runNow();
                assertThat(clientLoop.isTerminated()).isTrue();
            });

            assertThat(ProcessState.CURRENT.totals.get(Counter.SLEEPS)).isEqualTo(sleeps);
            assertThat(closed.isSuccess()).isTrue();
            pair.server().setReading(true);
            eventually(() -> {
                serverLoop.runNow();
                assertThat(pair.server().events()).isNotEmpty();
            });
            pair.server().awaitCleanEnd(MIB);
        }
    }

    private static ManualIoEventLoop manualLoop() {
        return new ManualIoEventLoop(
                Thread.currentThread(),
                SmcIoHandler.newFactory(
                        new SmcIoHandlerConfig().setSpinLimit(Duration.ZERO).setLinkIdleTimeout(Duration.ofHours(1))));
    }
}
