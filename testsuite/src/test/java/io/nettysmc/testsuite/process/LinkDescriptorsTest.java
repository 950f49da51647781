package io.nettysmc.testsuite.process;

import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.EpollIoHandler;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcEventLoopGroup;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.testsuite.support.Agent;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Footprint;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Peer;
import java.io.File;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server that runs out of descriptors gets back those that its links hold, and its connections carry on. */
class LinkDescriptorsTest {
    private static final int LIMIT = 320;
    private static final int LOOPS = 8;

    /** For the JVM's own threads, which open a file now and then. */
    private static final int SPARE = 2;

    @AutoClose
    private final Node client =
            Node.smc(Fabric.sharedMemory(), new SmcEventLoopGroup(LOOPS)).eager();

    @AutoClose
    private Peer server;

    private InetSocketAddress address;

    @ParameterizedTest(name = "under the agent: {0}")
    @ValueSource(booleans = {false, true})
    void connectionsCanTakeEveryDescriptor(boolean underTheAgent) {
        listen(underTheAgent);
        moveOneOnEachLoop();
        long links = server.get(there -> Footprint.now().mappings()) - LOOPS;
        assertThat(links).isGreaterThanOrEqualTo(LOOPS);
        int free = LIMIT - new File("/proc/" + server.pid() + "/fd").list().length;

        for (int i = 0; i < free + links - SPARE; i++) {
            assertServed(client.connect(address));
        }

        assertAllCarryOnOverTcp();
    }

    @ParameterizedTest(name = "under the agent: {0}")
    @ValueSource(booleans = {false, true})
    void anAcceptThatFailsBecauseOfFilesSucceedsLater(boolean underTheAgent) {
        listen(underTheAgent);
        moveOneOnEachLoop();
        server.run(there -> DescriptorShortageTest.takeAllDescriptorsBut(0));

        for (int i = 0; i < LOOPS - SPARE; i++) {
            assertServed(client.connect(address));
        }

        assertAllCarryOnOverTcp();
    }

    @ParameterizedTest(name = "under the agent: {0}")
    @ValueSource(booleans = {false, true})
    void aClientThatRequiresAFabricGetsOneAfterTheShortage(boolean underTheAgent) {
        listen(underTheAgent);
        moveOneOnEachLoop();
        server.run(there -> DescriptorShortageTest.takeAllDescriptorsBut(0));
        assertServed(client.connect(address));
        client.ends().forEach(end -> end.awaitPath(DataPath.TCP));
        server.run(there -> DescriptorShortageTest.release(LIMIT / 2));

        End required = client.mode(UpgradeMode.REQUIRED).connect(address);

        assertServed(required);
        assertThat(required.receivedByFabric()).isEqualTo(required.sent());
    }

    private void listen(boolean underTheAgent) {
        List<String> launcher = List.of("prlimit", "--nofile=" + LIMIT);
        server = underTheAgent
                ? Agent.start(launcher)
                        .use(() -> Node.epoll(new MultiThreadIoEventLoopGroup(LOOPS, EpollIoHandler.newFactory())))
                : Peer.start(launcher)
                        .use(() -> Node.smc(Fabric.sharedMemory(), new SmcEventLoopGroup(LOOPS))
                                .eager());
        address = server.get(there -> {
            Logger.getLogger("").setLevel(Level.OFF); // The first line of a log opens files.
            DescriptorShortageTest.loadClassesFromFolders();
            return there.answering().listen();
        });
    }

    private void moveOneOnEachLoop() {
        for (int i = 0; i < LOOPS; i++) {
            End end = client.connect(address);
            end.awaitPath(DataPath.SHARED_MEMORY);
        }
        // A handshake that had not ended would hold a descriptor, and give it back by itself.
        client.ends()
                .forEach(end -> eventually(() -> {
                    assertServed(end);
                    assertThat(end.receivedByFabric()).isPositive();
                }));
    }

    private void assertAllCarryOnOverTcp() {
        for (End end : client.ends()) {
            end.awaitPath(DataPath.TCP);
            assertServed(end);
            assertThat(end.exceptions()).isEmpty();
        }
        server.kill();
    }

    private static void assertServed(End end) {
        end.send(100);
        end.awaitReceived(end.sent());
    }
}
