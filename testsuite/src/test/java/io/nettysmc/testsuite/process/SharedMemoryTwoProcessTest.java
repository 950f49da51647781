package io.nettysmc.testsuite.process;

import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import java.util.stream.IntStream;

class SharedMemoryTwoProcessTest extends TwoProcessContract {
    SharedMemoryTwoProcessTest() {
        super(Fabric.sharedMemory());
    }

    @Override
    IntStream sizes() {
        return IntStream.of(
                1, 2, 63, 64, 1000, 4095, 4096, RING / 2, RING - 1, RING, RING + 1, 2 * RING, 3 * RING + 7, 16 * RING);
    }

    @Override
    void assertEndAfterDeath(End reader, long written) {
        reader.awaitCleanEnd(written);
    }
}
