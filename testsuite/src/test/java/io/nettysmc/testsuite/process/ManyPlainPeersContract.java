package io.nettysmc.testsuite.process;

import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Footprint;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Peer;
import java.io.File;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Connections whose peers will never answer, in a process with few descriptors. */
abstract class ManyPlainPeersContract {
    private static final int LIMIT = 320;

    abstract Fabric fabric();

    @Test
    void lookingForPeersTakesFewDescriptorsAndLeavesTheLastToTheApplication() {
        Fabric fabric = fabric();
        try (Node plain = Node.epoll();
                Peer peer = Peer.start(List.of("prlimit", "--nofile=" + LIMIT))) {
            InetSocketAddress address = plain.listen(new InetSocketAddress(fabric.address(), 0));
            peer.use(() -> Node.smc(fabric, new SmcIoHandlerConfig()).eager()).run(there -> {
                DescriptorShortageTest.loadClassesFromFolders();
                long before = Footprint.descriptorsNow();
                int count = 60;
                IntStream.range(0, count).forEach(i -> there.connect(address));
                eventually(() ->
                        assertThat(Footprint.descriptorsNow() - before - count).isEqualTo(LIMIT / 16));
            });

            // A few are left for an end that looks for a moment, and for the JVM's own threads.
            peer.run(there -> {
                long others = new File("/proc/self/fd").list().length
                        - 1
                        - there.ends().size()
                        - LIMIT / 16;
                while (there.ends().size() + others < LIMIT - 3) {
                    there.connect(address);
                }
                there.closeChannels();
            });
        }
    }
}
