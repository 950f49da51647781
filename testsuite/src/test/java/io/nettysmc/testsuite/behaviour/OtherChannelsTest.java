package io.nettysmc.testsuite.behaviour;

import static io.nettysmc.testsuite.support.Scale.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.unix.Errors;
import io.nettysmc.channel.SmcEventLoopGroup;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.RecordedLog;
import org.junit.jupiter.api.Test;

/** What an application that has Netty's epoll transport keeps of it. */
class OtherChannelsTest {
    /** In a JVM of its own, in which nothing has been logged yet. */
    @Test
    void epollsTcpChannelsWorkOnOurLoopsWithOneWarning() {
        try (Peer peer = Peer.start()) {
            peer.run(ignored -> {
                RecordedLog.start();
                try (Node client = Node.epoll(new SmcEventLoopGroup(1));
                        Node server = Node.epoll(new SmcEventLoopGroup(1))) {
                    Pair pair = Pair.connect(client, server).exchange(1).exchange(16 * MIB);
                    pair.client().channel().close();
                    pair.server().awaitCleanEnd(pair.client().sent());
                }
                assertThat(RecordedLog.lines())
                        .singleElement()
                        .asString()
                        .contains("will stay on TCP", "SmcSocketChannel");
            });
        }
    }

    @Test
    void errorsHaveEpollsTypeAndWords() {
        assertThat(resetSeenBy(Node.smc()))
                .isInstanceOf(Errors.NativeIoException.class)
                .hasMessage(resetSeenBy(Node.epoll()).getMessage());
    }

    private static Throwable resetSeenBy(Node client) {
        try (client;
                Node server = Node.epoll()) {
            Pair pair = Pair.connect(client, server);
            pair.server().reset();
            pair.client().awaitEvent(End.Event.EXCEPTION);
            return pair.client().exceptions().get(0);
        }
    }
}
