package io.nettysmc.testsuite.containers;

import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ChannelOption;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Node;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Whoever is at a connection's name is not its peer, or nobody is. Every stream must stay exact. */
class WrongEndTest extends TwoContainers {
    private static final String UNMET = "did not come to the meeting";

    /** Used only in the third container's JVM. */
    private static Stranger stranger;

    private Container third;

    @BeforeAll
    void startThird() {
        third = network.add(directory, Container.User.ROOT);
    }

    @Test
    void aPlainPeerAtEitherEnd() {
        third.peer().use(Node::epoll);
        InetSocketAddress plain = third.serve();
        InetSocketAddress ours = server.serve();
        third.peer().run(there -> Traffic.exchange(there.connect(ours), MIB));
        client.peer().run(there -> Traffic.untilRefused(there.connect(plain), FallbackReason.NO_ANSWER, UNMET));
        server.peer().run(there -> there.accept().awaitFallback(FallbackReason.NO_ANSWER));
        third.peer().run(there -> {
            Traffic.exchange(there.end(), MIB);
            Traffic.assertAllExact(there);
        });
    }

    @Test
    void masquerading() {
        network.router.addRule("nat", "postrouting", "masquerade");
        InetSocketAddress address = server.serve();
        client.peer().run(there -> Traffic.untilRefused(there.connect(address), FallbackReason.NO_ANSWER, UNMET));
        server.peer().run(Traffic::assertAllExact);
    }

    @Test
    void aFirewallThatDropsUdp() {
        network.router.addRule("filter", "forward", "meta l4proto udp drop");
        InetSocketAddress address = server.serve();
        client.peer()
                .run(there -> Traffic.untilRefused(there.connect(address), FallbackReason.PEER_UNPROVEN, "firewall"));
        server.peer().run(there -> {
            there.accept().awaitFallback(FallbackReason.NO_ANSWER);
            assertThat(there.end().smc().fallback().message()).contains("left before it had matched");
        });
    }

    @Test
    void aFirewallThatBarsTheConnection() {
        network.router.addRule("filter", "forward", "meta l4proto tcp drop");
        server.peer().run(Node::eager);
        InetSocketAddress address = server.serve();
        client.peer()
                .run(there -> assertThat(failureOf(there.eager()
                                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, 300)
                                .startConnecting(address)))
                        .hasMessageContaining("timed out"));
        server.peer().run(there -> assertThat(there.backlog()).isEmpty());
    }

    @Test
    void aProxyInAnotherContainer() {
        InetSocketAddress back = server.serve();
        InetSocketAddress front = third.address(back.getPort());
        InetSocketAddress origin = client.address(20_001);
        InetSocketAddress proxyOrigin = third.address(origin.getPort());
        third.peer().run(there -> Proxy.start(front, proxyOrigin, back));
        client.peer()
                .run(there -> Traffic.untilRefused(there.from(origin).connect(front), FallbackReason.NO_ANSWER, UNMET));
        server.peer().run(Traffic::assertAllExact);
    }

    /** The server sees the client's own address and port, and the same bytes. Tokens would pass. */
    @Test
    void aSidecarThatKeepsTheClientsAddressAndPort() {
        InetSocketAddress back = server.serve();
        InetSocketAddress origin = client.address(20_002);
        client.namespace.addRule(
                "nat", "output", "ip daddr " + Network.SERVICE + " meta l4proto tcp redirect to :15001");
        client.peer().run(there -> {
            Proxy.start(new InetSocketAddress("127.0.0.1", 15_001), origin, back);
            End end = there.from(origin).connect(new InetSocketAddress(Network.SERVICE, back.getPort()));
            Traffic.untilRefused(end, FallbackReason.NO_ANSWER, UNMET);
        });
        server.peer().run(Traffic::assertAllExact);
    }

    /** The server sees the client's own address and port, and the client the server's. Only the SYN is the proxy's. */
    @Test
    void aTransparentProxyInAnotherContainerKeepsSeeingTheBytes() {
        server.peer().run(Node::eager);
        InetSocketAddress address = server.serve();
        InetSocketAddress origin = client.address(20_008);
        InetSocketAddress front = third.address(address.getPort());
        InetSocketAddress proxyOrigin = third.address(origin.getPort());
        network.router.addRule("nat", "prerouting", "ip saddr 10.77.1.2 meta l4proto tcp dnat ip to 10.77.3.2");
        network.router.addRule("nat", "postrouting", "ip saddr 10.77.3.2 meta l4proto tcp snat ip to 10.77.1.2");
        third.peer().run(there -> Proxy.start(front, proxyOrigin, address));
        client.peer().run(there -> {
            End end = Traffic.lookingAtOnce(there).from(origin).connect(address);
            end.awaitFallback(FallbackReason.NO_ANSWER);
            assertThat(Traffic.exchange(end, MIB).receivedByFabric()).isZero();
        });
        server.peer().run(there -> {
            Traffic.assertAllExact(there);
            assertThat(there.accept().channel().remoteAddress()).isEqualTo(origin);
            assertThat(there.end().smc().fallback().message()).contains("did not mark");
        });
    }

    /** The end whose peer is plain looks, and so does the other connection's server. Neither has carried a byte. */
    @Test
    void aPortThatIsLentToAPlainDestinationToo() {
        third.peer().use(Node::epoll);
        server.peer().run(Node::eager);
        InetSocketAddress ours = server.serve();
        InetSocketAddress plain = network.expose(third.serve());
        InetSocketAddress origin = client.address(20_003);
        client.peer().run(there -> {
            End other = Traffic.markingButNotLooking(there).from(origin).connect(ours);
            End looking =
                    Traffic.lookingAtOnce(there.initializing(channel -> {})).connect(plain);
            looking.awaitFallback(FallbackReason.PEER_UNPROVEN);
            assertThat(looking.smc().fallback().message()).contains("only connection");
            Traffic.exchange(looking, MIB);
            Traffic.exchange(other, MIB);
        });
        List.of(server, third).forEach(container -> container.peer().run(Traffic::assertAllExact));
    }

    /** Both connections have the same addresses and ports and no bytes, and each has one end that does not look. */
    @Test
    void twinsWhosePeersDoNotLook() {
        try (Network twins = new Network()) {
            Container twinClient = twins.add(directory, Container.User.ROOT);
            Container twinServer = twins.add(directory, Container.User.ROOT);
            server.peer().use(Node::epoll);
            twinClient.peer().run(Traffic::markingButNotLooking);
            twinServer.peer().run(Node::eager);
            InetSocketAddress address = twinServer.serve(server.serve());
            InetSocketAddress origin = client.address(20_004);
            twinClient.peer().run(there -> there.from(origin).connect(address));
            client.peer().run(there -> {
                End end = Traffic.lookingAtOnce(there).from(origin).connect(address);
                end.awaitFallback(FallbackReason.PEER_UNPROVEN);
                assertThat(end.smc().fallback().message()).contains("another container has that address");
            });
            List.of(client, twinClient).forEach(each -> each.peer().run(there -> Traffic.exchange(there.end(), MIB)));
            List.of(server, twinServer).forEach(each -> each.peer().run(Traffic::assertAllExact));
        }
    }

    /** Five ends look at one name, since one client's port is lent to a plain destination too. */
    @Test
    void twinsEachFindTheirOwnPeer() {
        try (Network twins = new Network()) {
            Container twinClient = twins.add(directory, Container.User.ROOT);
            Container twinServer = twins.add(directory, Container.User.ROOT);
            third.peer().use(Node::epoll);
            InetSocketAddress plain = network.expose(third.serve());
            List.of(client, server, twinClient, twinServer)
                    .forEach(each -> each.peer().run(Node::eager));
            InetSocketAddress address = twinServer.serve(server.serve());
            InetSocketAddress origin = client.address(20_005);
            client.peer().run(there -> there.from(origin).connect(plain));
            Stream.of(client, twinClient)
                    .parallel()
                    .forEach(each -> each.peer()
                            .run(there -> Traffic.untilMoved(there.from(origin).connect(address))));
            client.peer()
                    .run(there -> assertThat(
                                    Traffic.exchange(there.ends().get(0), MIB).receivedByFabric())
                            .isZero());
            List.of(server, twinServer, third).forEach(each -> each.peer().run(Traffic::assertAllExact));
        }
    }

    /** Another client that marks is masqueraded behind ours, with the same port. Neither has carried a byte. */
    @Test
    void anotherConnectionThatIsMasqueradedBehindTheClient() {
        Container gateway = network.addOnRouter(directory);
        InetSocketAddress origin = new InetSocketAddress("10.77.2.1", 20_006);
        InetSocketAddress otherOrigin = third.address(origin.getPort());
        network.router.addRule("nat", "postrouting", "ip daddr 10.77.2.2 masquerade");
        third.peer().run(Traffic::markingButNotLooking);
        server.peer().run(Node::eager);
        InetSocketAddress ours = server.serve();
        InetSocketAddress theirs = third.serve();
        third.peer().run(there -> there.from(otherOrigin).connect(ours));
        gateway.peer().run(there -> {
            End end = Traffic.lookingAtOnce(there).from(origin).connect(theirs);
            end.awaitFallback(FallbackReason.PEER_UNPROVEN);
            assertThat(end.smc().fallback().message()).contains("another connection with the same addresses");
        });
        List.of(gateway, third).forEach(each -> each.peer().run(there -> Traffic.exchange(there.end(), MIB)));
        List.of(server, third).forEach(each -> each.peer().run(Traffic::assertAllExact));
    }

    /** Every check on the side channel passes, and so do the tokens. */
    @Test
    void aThirdContainerThatRelaysBetweenTheEndsGetsNoMemory() {
        InetSocketAddress origin = client.address(20_007);
        third.peer().run(there -> stranger = new Stranger(origin));
        server.peer().run(Node::eager);
        InetSocketAddress address = server.serve();
        client.peer()
                .use(() -> Node.smc(new SmcIoHandlerConfig().setHandshakeTimeout(Duration.ofSeconds(2)))
                        .eager());
        client.peer().run(there -> there.from(origin).connect(address));
        third.peer().run(there -> {
            stranger.relay();
            assertThat(stranger.descriptors()).isEmpty();
            assertThat(stranger.numRelayed()).as("more than it takes to match").isGreaterThan(4);
        });
        client.peer().run(there -> {
            Traffic.untilMoved(there.end());
        });
        server.peer().run(Traffic::assertAllExact);
    }
}
