package io.nettysmc.testsuite.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsupport.FullOnly;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;

/** Each kill takes a new JVM, which is slow in the lab, so {@code -Dsmc.kills} has a small default. */
@Tag("rdma")
@FullOnly
class RdmaKilledPeerTest extends KilledPeerContract {
    @Override
    Fabric fabric() {
        return Fabric.rdma();
    }

    @Override
    IntStream kills() {
        return IntStream.range(0, Integer.getInteger("smc.kills", 2));
    }

    /** The end is clean only if nothing is missing. */
    @Override
    void assertEnd(End reader, long written) {
        if (reader.exceptions().isEmpty()) {
            reader.awaitCleanEnd(written);
        } else {
            assertThat(reader.events()).containsExactly(End.Event.EXCEPTION, End.Event.INACTIVE);
            assertThat(reader.received()).isLessThanOrEqualTo(written);
        }
    }
}
