package io.nettysmc.testsuite.behaviour;

import io.netty.channel.ManualIoEventLoop;
import io.nettysmc.testsuite.support.Fabric;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Nothing happens between two turns here, so no step depends on luck. */
class SharedMemoryEndingTest extends EndingAtEveryStepContract {
    SharedMemoryEndingTest() {
        super(Fabric.sharedMemory());
    }

    @Override
    Stream<Script> scripts() {
        return Stream.of(Ending.values())
                .flatMap(ending -> IntStream.range(0, 8)
                        .mapToObj(bits -> new Script(ending, (bits & 1) != 0, (bits & 2) != 0, (bits & 4) != 0)));
    }

    @Override
    void step(ManualIoEventLoop loop) {
        loop.runNow();
    }
}
