package io.nettysmc.testsuite.containers;

import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import io.nettysmc.testsuite.support.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The ends of a connection and a stranger have one user and one network namespace, as the containers of a pod may. */
class SameUserTest extends TwoContainers {
    private static final int ANY_MESSAGE = 200;

    /** Passes on the next message, and returns whether its sender is still there. It keeps any descriptor. */
    private static boolean pass(UnixSocket from, UnixSocket to, List<Integer> kept) throws IOException {
        byte[] message = new byte[ANY_MESSAGE];
        List<Integer> fds = new ArrayList<>();
        int length = from.receive(message, fds);
        if (length > 0) {
            kept.addAll(fds);
            to.send(
                    Arrays.copyOf(message, length),
                    fds.stream().mapToInt(fd -> fd).toArray());
        }
        return length >= 0;
    }

    private static void assertNoMemory(List<Integer> descriptors) throws IOException {
        for (int fd : descriptors) {
            assertThat(Files.readSymbolicLink(Path.of("/proc/self/fd/" + fd))).hasToString("anon_inode:[eventpoll]");
        }
    }

    /** The connection is with a plain server, and the stranger has a second one, on which it is a true peer. */
    @Test
    void theProofForOneConnectionDoesNotOpenAnother() {
        client.peer().run(there -> {
            try (Node plain = Node.epoll();
                    Node own = Node.smc()) {
                Pair victim = Pair.connect(there.eager(), plain);
                Pair strangers = Pair.connect(plain, own.patient());
                relay(strangers, strangers.server(), victim.meetingName());
                assertThat(victim.exchange(MIB).client().receivedByFabric()).isZero();
            }
        });
    }

    /** Each end is the true holder, but its proof is for the socket at which it has met the stranger. */
    @Test
    void aRelayBetweenTheEndsGetsNoMemoryAndTheyMeetAfterIt() {
        client.peer().run(there -> {
            try (Node server = Node.smc().patient()) {
                Pair pair = Pair.connect(there.patient(), server).exchange(1);
                startLooking(pair.client());
                relay(pair, pair.server(), pair.meetingName());
                pair.exchangeUntil(DataPath.SHARED_MEMORY).assertUsesFabric();
            }
        });
    }

    private static void startLooking(End end) {
        end.channel().config().setOption(SmcChannelOption.UPGRADE_THRESHOLD, 1);
        await(end.send(1));
    }

    /** Joins the end that waits at {@code waiting}, has {@code joining} come to the stranger, and relays. */
    private static void relay(Pair pair, End joining, String waiting) throws IOException {
        try (Rollback cleanUp = new Rollback()) {
            UnixSocket toWaiting = cleanUp.hold(UnixSocket.open(), UnixSocket::close);
            UnixSocket listener = cleanUp.hold(UnixSocket.open(), UnixSocket::close);
            eventually(() -> assertThat(toWaiting.connect(waiting)).isEqualTo(UnixSocket.Answer.CONNECTED));
            toWaiting.bind("netty-smc/visitor/0123456789abcdef");
            eventually(() -> assertThat(listener.listen(pair.meetingName())).isTrue());
            startLooking(joining);
            assertThat(listener.awaitReadable((int) Waiting.DEADLINE.toMillis()))
                    .isTrue();
            UnixSocket toJoining = cleanUp.hold(listener.accept(), UnixSocket::close);

            List<Integer> kept = new ArrayList<>();
            eventually(() -> {
                boolean bothThere = pass(toJoining, toWaiting, kept) & pass(toWaiting, toJoining, kept);
                assertThat(bothThere && kept.size() < 3).isFalse();
            });
            kept.forEach(fd -> cleanUp.hold(fd, Linux::close));
            assertThat(kept).isNotEmpty();
            assertNoMemory(kept);
        }
    }
}
