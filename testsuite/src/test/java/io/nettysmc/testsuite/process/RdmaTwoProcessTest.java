package io.nettysmc.testsuite.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import java.io.IOException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.provider.Arguments;

/** It has fewer cases than on shared memory, since the lab's guests are emulated. */
@Tag("rdma")
class RdmaTwoProcessTest extends TwoProcessContract {
    RdmaTwoProcessTest() {
        super(Fabric.rdma());
    }

    @Override
    IntStream sizes() {
        return IntStream.of(1, RING - 1, RING, RING + 1, 3 * RING + 8);
    }

    @Override
    Stream<Arguments> deaths() {
        return Stream.of(arguments(Death.HALT, RING / 2));
    }

    /** The reader cannot know what died in flight, so it is told that something may have. */
    @Override
    void assertEndAfterDeath(End reader, long written) {
        reader.awaitEvent(End.Event.INACTIVE);
        assertThat(reader.events()).containsExactly(End.Event.EXCEPTION, End.Event.INACTIVE);
        assertThat(reader.exceptions().get(0)).isInstanceOf(IOException.class);
        assertThat(reader.received()).isLessThanOrEqualTo(written);
    }
}
