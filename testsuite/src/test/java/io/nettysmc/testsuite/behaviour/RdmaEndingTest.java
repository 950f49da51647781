package io.nettysmc.testsuite.behaviour;

import io.netty.channel.ManualIoEventLoop;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsupport.FullOnly;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;

@Tag("rdma")
@FullOnly
class RdmaEndingTest extends EndingAtEveryStepContract {
    /** The adapter and the set-up thread work between turns. A slow one makes for more turns, and no failure. */
    private static final Duration PAUSE = Duration.ofMillis(10);

    RdmaEndingTest() {
        super(Fabric.rdma());
    }

    /** Input that is still in flight is not unread, so loopback's epoll is no guide to that ending. */
    @Override
    Stream<Script> scripts() {
        return Stream.of(Ending.CLOSE, Ending.HALF_CLOSE, Ending.RESET)
                .flatMap(ending -> Stream.of(true, false).map(byClient -> new Script(ending, byClient, true, true)));
    }

    @Override
    void step(ManualIoEventLoop loop) {
        loop.runNow();
        LockSupport.parkNanos(PAUSE.toNanos());
    }
}
