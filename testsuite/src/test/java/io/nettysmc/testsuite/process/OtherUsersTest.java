package io.nettysmc.testsuite.process;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.netty.channel.ChannelOption;
import io.netty.channel.ManualIoEventLoop;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcIoHandler;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.testsuite.support.Causes;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import io.nettysmc.testsuite.support.Peer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The peer here runs as nobody: first as the rightful other end, and then as a stranger at the meeting place. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OtherUsersTest {
    private static final int NOBODY = 65534;

    /** It keeps one capability, to read the class path wherever root has put it. */
    private static final List<String> AS_NOBODY = List.of(
            "setpriv",
            "--reuid=" + NOBODY,
            "--regid=" + NOBODY,
            "--clear-groups",
            "--securebits=+no_setuid_fixup",
            "--inh-caps=+dac_override",
            "--ambient-caps=+dac_override");

    // In the peer: the stranger's sockets.
    private static UnixSocket meetingPlace;
    private static ServerSocket portHolder;

    private Peer peer;

    @BeforeAll
    void startPeer() throws IOException {
        boolean root = uid() == 0;
        String problem = "Tests between two users did NOT run: starting a process as another user needs root";
        assertThat(root || !Boolean.parseBoolean(System.getenv("CI")))
                .as(problem)
                .isTrue();
        if (!root) {
            System.err.println(problem);
        }
        assumeTrue(root, problem);

        peer = Peer.start(AS_NOBODY);
        assertThat(peer.<Integer>get(there -> uid())).isEqualTo(NOBODY);
    }

    private static int uid() throws IOException {
        String line = Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(candidate -> candidate.startsWith("Uid:"))
                .findFirst()
                .orElseThrow();
        return Integer.parseInt(line.split("\t")[2]);
    }

    @AfterAll
    void stopPeer() {
        if (peer != null) {
            peer.close();
        }
    }

    @Test
    void peersOfDifferentUsersUpgrade() {
        try (Node node = Node.smc()) {
            InetSocketAddress here = node.listen();
            node.connect(peer.get(there -> there.answering().listen()));
            peer.run(there -> there.connect(here));
            node.accept();

            for (End end : node.ends()) {
                eventually(() -> {
                    end.send(64 * KIB);
                    end.awaitReceived(end.sent());
                    assertThat(end.receivedByFabric()).as(end::toString).isPositive();
                });
            }
        }
    }

    @ParameterizedTest(name = "listening on the client's port too: {0}")
    @ValueSource(booleans = {false, true})
    @Causes("fallbacks reason=peer_unproven")
    void aStrangerWhoTakesTheNameFirstGetsNothing(boolean holdsPort) {
        try (Node client = Node.smc().withOwnPorts().option(ChannelOption.SO_REUSEADDR, true);
                Node server = Node.smc()) {
            Pair pair = Pair.connect(client, server).exchange(1);
            takeName(pair, holdsPort);

            pair.exchange(MIB);

            pair.client().awaitFallback(FallbackReason.PEER_UNPROVEN);
            pair.server().awaitFallback(FallbackReason.PEER_UNPROVEN);
            assertVisitorsLeftNothing(2);
            assertThat(pair.exchange(MIB).server().receivedByFabric()).isZero();
        }
    }

    /** Asked for the owner of a connection that has gone, the kernel names whoever listens on its port. */
    @Test
    void aStrangerCannotStandInForAClientThatHasGone() {
        ManualIoEventLoop loop = new ManualIoEventLoop(Thread.currentThread(), SmcIoHandler.newFactory());
        try (Node client = Node.epoll().withOwnPorts().option(ChannelOption.SO_REUSEADDR, true);
                Node server = Node.smc(Fabric.sharedMemory(), loop)) {
            server.option(ChannelOption.ALLOW_HALF_CLOSURE, true).option(SmcChannelOption.UPGRADE_THRESHOLD, 1);
            Pair pair = Pair.connect(client, server);
            pair.server().send(1);
            takeName(pair, true);
            await(pair.client().reset());

            eventually(() -> {
                loop.runNow();
                assertThat(pair.server().fallbackReason()).isEqualTo(FallbackReason.PEER_CLOSED);
            });

            assertVisitorsLeftNothing(1);
        }
    }

    @Test
    void aStrangerWhoVisitsIsDroppedAndThePeerStillMeets() {
        try (Node client = Node.smc().patient();
                Node server = Node.smc().patient()) {
            Pair pair = Pair.connect(client, server).exchange(1);
            pair.server().channel().config().setOption(SmcChannelOption.UPGRADE_THRESHOLD, 1);
            pair.exchange(1);
            String name = pair.meetingName();

            peer.run(there -> {
                UnixSocket visitor = UnixSocket.open();
                eventually(() -> assertThat(visitor.connect(name)).isEqualTo(UnixSocket.Answer.CONNECTED));
                assertEndsEmpty(visitor);
            });

            pair.exchangeUntil(DataPath.SHARED_MEMORY).assertUsesFabric();
        }
    }

    private void takeName(Pair pair, boolean holdsPort) {
        String name = pair.meetingName();
        InetSocketAddress client = pair.server().channel().remoteAddress();
        peer.run(there -> {
            meetingPlace = UnixSocket.open();
            assertThat(meetingPlace.listen(name)).isTrue();
            portHolder = new ServerSocket();
            if (holdsPort) {
                portHolder.setReuseAddress(true);
                portHolder.bind(client);
            }
        });
    }

    private void assertVisitorsLeftNothing(int atLeast) {
        peer.run(there -> {
            int visitors = 0;
            for (UnixSocket visitor; (visitor = meetingPlace.accept()) != null; visitors++) {
                assertEndsEmpty(visitor);
            }
            assertThat(visitors).isGreaterThanOrEqualTo(atLeast);
            meetingPlace.close();
            portHolder.close();
        });
    }

    /** The other side closes, having sent no byte and no descriptor. */
    private static void assertEndsEmpty(UnixSocket socket) {
        List<Integer> descriptors = new ArrayList<>();
        AtomicInteger first = new AtomicInteger();
        eventually(() -> {
            first.set(socket.receive(new byte[100], descriptors));
            assertThat(first.get()).isNotZero();
        });
        assertThat(first).hasValue(UnixSocket.END);
        assertThat(descriptors).isEmpty();
        socket.close();
    }
}
