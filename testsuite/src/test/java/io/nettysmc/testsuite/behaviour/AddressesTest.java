package io.nettysmc.testsuite.behaviour;

import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static io.nettysmc.testsuite.support.Waiting.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.netty.channel.socket.SocketProtocolFamily;
import io.netty.channel.unix.UnixChannelOption;
import io.netty.util.NetUtil;
import io.nettysmc.channel.DataPath;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import java.net.ConnectException;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The two ends find each other however the listener was bound. */
class AddressesTest {
    @AutoClose
    private final Node client = Node.smc();

    @AutoClose
    private final Node server = Node.smc();

    @ParameterizedTest(name = "bound to {0}, reached at {1}")
    @CsvSource({
        "127.0.0.1,127.0.0.1",
        "127.0.0.2,127.0.0.2",
        "0.0.0.0,127.0.0.1",
        "0.0.0.0,0.0.0.0",
        "::1,::1",
        "::,::1",
        "::,::",
        "::,127.0.0.1"
    })
    void upgrades(String bound, String reached) {
        assumeTrue(!bound.contains(":") || hasIpv6(), "This machine has no IPv6 loopback address");
        int port = server.listen(new InetSocketAddress(bound, 0)).getPort();

        Pair pair = Pair.connect(client, server, new InetSocketAddress(reached, port));
        pair.exchangeUntil(DataPath.SHARED_MEMORY).assertUsesFabric();

        assertThat(pair.client().channel().remoteAddress().getPort()).isEqualTo(port);
        assertThat(pair.server().channel().localAddress().getPort()).isEqualTo(port);
        assertThat(pair.server().channel().remoteAddress())
                .isEqualTo(pair.client().channel().localAddress());
    }

    /** One end then knows the connection by IPv4 addresses, and the other by IPv4-mapped IPv6 ones. */
    @ParameterizedTest(name = "the IPv4 socket is the client: {0}")
    @ValueSource(booleans = {true, false})
    void anIpv4SocketMeetsADualStackOne(boolean atClient) {
        assumeTrue(hasIpv6(), "This machine has no IPv6 loopback address");
        (atClient ? client : server).family(SocketProtocolFamily.INET);
        (atClient ? server : client).family(SocketProtocolFamily.INET6);
        int port = server.listen(new InetSocketAddress(atClient ? "::" : "127.0.0.1", 0))
                .getPort();

        Pair.connect(client, server, new InetSocketAddress("127.0.0.1", port))
                .exchangeUntil(DataPath.SHARED_MEMORY)
                .assertUsesFabric();
    }

    @Test
    void listenersThatShareAPortEachUpgradeTheirOwnConnections() {
        try (Node second = Node.smc()) {
            InetSocketAddress address =
                    server.listenerOption(UnixChannelOption.SO_REUSEPORT, true).listen();
            second.listenerOption(UnixChannelOption.SO_REUSEPORT, true).listen(address);

            // The kernel chooses by hash.
            eventually(() -> {
                End end = client.connect(address);
                eventually(() -> assertThat(
                                server.backlog().size() + second.backlog().size())
                        .isOne());
                Node chosen = server.backlog().isEmpty() ? second : server;
                new Pair(end, chosen.accept()).exchangeUntil(DataPath.SHARED_MEMORY);
                assertThat(List.of(server, second)).allMatch(node -> node.ends().size() >= 3);
            });
        }
    }

    @Test
    void connectionsUpgradeAfterTheirListenerHasClosed() {
        Pair pair = Pair.connect(client, server);
        await(server.listener().close());

        pair.exchangeUntil(DataPath.SHARED_MEMORY).assertUsesFabric();
    }

    @Test
    void aClosedPortRefusesTheConnect() {
        InetSocketAddress address = server.listen();
        await(server.listener().close());

        assertThat(failureOf(client.startConnecting(address))).isInstanceOf(ConnectException.class);
    }

    private static boolean hasIpv6() {
        return NetUtil.LOOPBACK_IF != null
                && NetUtil.LOOPBACK_IF.inetAddresses().anyMatch(Inet6Address.class::isInstance);
    }
}
