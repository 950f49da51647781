package io.nettysmc.testsuite.process;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static io.nettysmc.testsuite.support.Waiting.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ChannelOption;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.rendezvous.NamespaceChannel;
import io.nettysmc.testsuite.support.Agent;
import io.nettysmc.testsuite.support.Causes;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.MockTokens;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.Tool;
import io.nettysmc.testsupport.FullOnly;
import io.nettysmc.testsupport.Launchers;
import io.nettysmc.testsupport.Needs;
import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.regex.Pattern;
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

    private static final List<String> IN_A_USER_NAMESPACE = List.of("unshare", "--user", "--map-root-user");

    // In the peer: the stranger's sockets.
    private static UnixSocket meetingPlace;
    private static FutureTask<List<Integer>> passed;
    private static ServerSocket portHolder;

    private Peer peer;

    @BeforeAll
    void startPeer() throws IOException {
        Needs.that(uid() == 0, "Only root can start a process as another user");

        peer = Peer.start(Launchers.asUser(NOBODY));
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

    /** The second request is made without the command, which would not have sent it. */
    @Test
    void rootMayThrowTheKillSwitchAndAnotherUserMayNot() throws Exception {
        peer.get(Node::listen);
        String pid = Long.toString(peer.pid());
        List<String> stranger = Launchers.asUser(NOBODY - 1);
        assertThat(Tool.STATUS.runThrough(stranger, 1, List.of(), pid, "--off")).contains("belongs to nobody");

        List<String> curl = new ArrayList<>(stranger);
        curl.addAll(List.of("curl", "-qs", "--noproxy", "*", "-XPOST", "--abstract-unix-socket", statusNameOfPeer()));
        curl.add("http://smc/off");
        assertThat(await(new ProcessBuilder(curl).start().onExit()).exitValue())
                .as("curl's codes for a server that hangs up")
                .isIn(52, 55, 56);

        assertThat(Tool.STATUS.runThrough(Launchers.asUser(NOBODY), 0, List.of(), pid))
                .contains("upgrades are on");
        assertThat(Tool.STATUS.run(0, List.of(), pid, "--off")).contains("Upgrades are off");
        assertThat(Tool.STATUS.run(0, List.of(), pid, "--on")).contains("Upgrades are allowed");
    }

    /** Tests that run beside this one have JVMs of the same user, whose names come and go. */
    private String statusNameOfPeer() throws IOException {
        List<String> held = new ArrayList<>();
        for (File fd : new File("/proc/" + peer.pid() + "/fd").listFiles()) {
            try {
                held.add(Files.readSymbolicLink(fd.toPath()).toString());
            } catch (NoSuchFileException ignored) {
                // The peer has closed it meanwhile.
            }
        }
        return Pattern.compile("(\\d+) @(netty-smc-status/" + NOBODY + "/\\w+)")
                .matcher(Files.readString(Path.of("/proc/net/unix")))
                .results()
                .filter(line -> held.contains("socket:[" + line.group(1) + ']'))
                .findFirst()
                .orElseThrow()
                .group(2);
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
            assertVisitorsLeftNoMemory(2);
            assertThat(pair.exchange(MIB).server().receivedByFabric()).isZero();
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
                assertThat(descriptorsLeftAt(visitor)).isEmpty();
            });

            pair.exchangeUntil(DataPath.SHARED_MEMORY).assertUsesFabric();
        }
    }

    /** In that namespace, the connection's owner and the stranger both appear as the overflow uid. */
    @Test
    void aUserNamespaceTellsUnmappedUsersApart() throws Exception {
        assumeUserNamespaces();
        try (Peer server = Peer.start(IN_A_USER_NAMESPACE)) {
            meetAStrangerAndThenTheUnmappedPeer(
                    server, there -> there.accept().awaitFallback(FallbackReason.PEER_UNPROVEN));
        }
    }

    private static void assumeUserNamespaces() throws Exception {
        Needs.command("This system allows no user namespaces", "unshare", "--user", "--map-root-user", "true");
    }

    private void meetAStrangerAndThenTheUnmappedPeer(Peer server, Peer.Action awaitRefusal) {
        try (Peer owner = Peer.start(Launchers.asUser(NOBODY - 1)).use(Node::epoll)) {
            InetSocketAddress address = server.get(there -> there.answering().listen());
            InetSocketAddress client =
                    owner.get(there -> there.connect(address).channel().localAddress());
            // Traffic ends the probes of a silent connection, so that only the attempt below meets the stranger.
            owner.run(there -> {
                there.end().send(1);
                there.end().awaitReceived(1);
            });
            takeName(NamespaceChannel.name(client, address), client, false);

            owner.run(there -> {
                there.end().send(MIB);
                there.end().awaitReceived(MIB + 1);
            });

            server.run(awaitRefusal);
            assertVisitorsLeftNoMemory(1);
            owner.use(() -> Node.smc().eager()).run(there -> {
                there.connect(address).send(MIB);
                there.end().awaitPath(DataPath.SHARED_MEMORY);
            });
        }
    }

    @Test
    @FullOnly
    void aUserNamespaceTellsUnmappedUsersApartUnderTheAgent() throws Exception {
        assumeUserNamespaces();
        try (Peer server = Agent.start(IN_A_USER_NAMESPACE, "-Dio.nettysmc.upgradeThreshold=64k")) {
            meetAStrangerAndThenTheUnmappedPeer(server, there -> Agent.awaitCount("PEER_UNPROVEN", 1));
        }
    }

    @Test
    void aUsersProcessesShareOnePartOfTheBudget() {
        int ring = 16 * KIB;
        try (Node server = Node.smc(new SmcIoHandlerConfig().setRingSize(ring).setPeerMemoryBudget(2 * ring))
                        .mode(UpgradeMode.REQUIRED);
                Node first = Node.smc().eager();
                Peer second = Peer.start()) {
            InetSocketAddress address = server.listen();
            first.connect(address).awaitPath(DataPath.SHARED_MEMORY);

            second.run(there -> assertThat(
                            failureOf(there.mode(UpgradeMode.REQUIRED).startConnecting(address)))
                    .isInstanceOf(IOException.class));
            peer.run(there -> {
                there.connect(address);
                there.end().awaitPath(DataPath.SHARED_MEMORY);
                there.end().channel().close();
            });
        }
    }

    private void takeName(Pair pair, boolean holdsPort) {
        takeName(pair.meetingName(), pair.server().channel().remoteAddress(), holdsPort);
    }

    private void takeName(String name, InetSocketAddress client, boolean holdsPort) {
        peer.run(there -> {
            meetingPlace = UnixSocket.open();
            assertThat(meetingPlace.listen(name)).isTrue();
            passed = new FutureTask<>(OtherUsersTest::answerVisitors);
            new Thread(passed).start();
            portHolder = new ServerSocket();
            if (holdsPort) {
                portHolder.setReuseAddress(true);
                portHolder.bind(client);
            }
        });
    }

    /** Answers each visitor as its peer would, but with no proof, until the name is shut. Returns what they passed. */
    private static List<Integer> answerVisitors() throws IOException {
        List<Integer> descriptors = new ArrayList<>();
        for (UnixSocket visitor; meetingPlace.awaitReadable(-1) && (visitor = meetingPlace.accept()) != null; ) {
            byte[] first = new byte[MockTokens.MESSAGE];
            visitor.awaitReadable(-1);
            visitor.receive(first, descriptors);
            boolean fromClient = (first[4] & 1) != 0;
            visitor.send(new MockTokens(!fromClient, 0).message(MockTokens.VERSION));
            descriptors.addAll(descriptorsLeftAt(visitor));
        }
        return descriptors;
    }

    private void assertVisitorsLeftNoMemory(int atLeast) {
        peer.run(there -> {
            meetingPlace.shutdown();
            assertThat(await(passed)).hasSizeGreaterThanOrEqualTo(atLeast).allSatisfy(fd -> {
                assertThat(Files.readSymbolicLink(Path.of("/proc/self/fd/" + fd)))
                        .hasToString("anon_inode:[eventpoll]");
                Linux.close(fd);
            });
            meetingPlace.close();
            portHolder.close();
        });
    }

    /** Waits until the other side has closed. */
    private static List<Integer> descriptorsLeftAt(UnixSocket socket) {
        List<Integer> descriptors = new ArrayList<>();
        eventually(() -> assertThat(socket.receive(new byte[100], descriptors)).isEqualTo(UnixSocket.END));
        socket.close();
        return descriptors;
    }
}
