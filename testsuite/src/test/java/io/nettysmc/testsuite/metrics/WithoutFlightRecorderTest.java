package io.nettysmc.testsuite.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.DataPath;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Peer;
import org.junit.jupiter.api.Test;

/** This is apart from {@link FlightRecorderTest}, since a peer without the recorder must be able to load it. */
class WithoutFlightRecorderTest {
    @Test
    void aRuntimeWithoutTheRecorderUpgradesAllTheSame() {
        try (Peer peer = Peer.start("--limit-modules=java.se,jdk.unsupported");
                Node client = Node.smc()) {
            peer.run(
                    node -> assertThat(ModuleLayer.boot().findModule("jdk.jfr")).isEmpty());
            End end = client.eager().connect(peer.get(node -> node.eager().listen()));
            end.awaitPath(DataPath.SHARED_MEMORY);
            peer.run(node -> node.accept().awaitPath(DataPath.SHARED_MEMORY));
        }
    }
}
