package io.nettysmc.testsuite.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Scale;
import java.util.stream.IntStream;

/** Kills a peer on shared memory. */
class KilledPeerTest extends KilledPeerContract {
    @Override
    Fabric fabric() {
        return Fabric.sharedMemory();
    }

    @Override
    IntStream kills() {
        return IntStream.range(0, Scale.of(2, 100));
    }

    @Override
    void assertEnd(End reader, long written) {
        assertThat(reader.received()).isEqualTo(written);
        assertThat(reader.events()).containsExactly(End.Event.INACTIVE);
    }
}
