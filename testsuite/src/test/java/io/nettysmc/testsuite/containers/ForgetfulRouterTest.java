package io.nettysmc.testsuite.containers;

import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelOption;
import io.netty.channel.epoll.EpollChannelOption;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.testsuite.support.Commands;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Scale;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A connection that has moved is silent on TCP, and must not be forgotten by a router that tracks connections. */
class ForgetfulRouterTest extends TwoContainers {
    private static final int TIMEOUT_SECONDS = Scale.of(3, 45);

    /** The short variant needs a probe each second, which so short a time-out brings. */
    private static final int USER_TIMEOUT_MILLIS = Scale.of(7_000, 0);

    private static String output(Namespace namespace, String command) {
        return new String(
                Commands.run(Stream.concat(namespace.launcher().stream(), Stream.of("sh", "-ec", command))
                        .toArray(String[]::new)),
                UTF_8);
    }

    /** The kernel's view of the sockets that are connected to {@code address}, with their timers. */
    private static String socketsTo(Container container, InetSocketAddress address) {
        return output(container.namespace, "ss -Htno state established dport = :" + address.getPort());
    }

    @Test
    void aBusyConnectionOutlastsTheRoutersTimeout() {
        InetSocketAddress service = network.expose(server.serve());
        network.router.addRule("filter", "prerouting", "ct state invalid counter drop");
        network.router.run("sysctl -q net.netfilter.nf_conntrack_tcp_loose=0"
                + " net.netfilter.nf_conntrack_tcp_timeout_established=" + TIMEOUT_SECONDS);

        client.peer().run(there -> {
            there.option(EpollChannelOption.TCP_USER_TIMEOUT, USER_TIMEOUT_MILLIS);
            End busy = Traffic.untilMoved(Traffic.lookingAtOnce(there).connect(service));
            End idle = there.mode(UpgradeMode.OFF).connect(service);
            Traffic.exchange(idle, 1);
            long forgotten = System.nanoTime() + TimeUnit.SECONDS.toNanos(TIMEOUT_SECONDS + 1);
            eventually(() -> {
                Traffic.exchange(busy, 1);
                assertThat(System.nanoTime() - forgotten).isPositive();
            });
            idle.send(1);
        });
        eventually(() -> assertThat(output(network.router, "nft list ruleset"))
                .as("the router has forgotten the idle connection")
                .containsPattern("counter packets [1-9]"));

        // Rings that are given up leave the next bytes to TCP, in both directions.
        client.peer().run(there -> {
            End busy = there.ends().get(0);
            long byTcp = busy.received() - busy.receivedByFabric();
            await(busy.channel().deregister());
            busy.channel().config().setOption(SmcChannelOption.UPGRADE, UpgradeMode.OFF);
            await(there.group().register(busy.channel()));
            Traffic.exchange(busy, MIB);
            assertThat(busy.received() - busy.receivedByFabric()).isEqualTo(byTcp + MIB);
        });

        client.kill();
        server.peer().run(there -> there.accept().awaitEvent(End.Event.INACTIVE));
        client.start();
    }

    @Test
    void theApplicationSeesItsOwnOptionsAndCannotStopTheProbes() {
        InetSocketAddress address = server.serve();
        client.peer().run(there -> {
            there.option(EpollChannelOption.TCP_KEEPIDLE, 600).option(EpollChannelOption.TCP_KEEPINTVL, 60);
            ChannelConfig config = Traffic.untilMoved(
                            Traffic.lookingAtOnce(there).connect(address))
                    .channel()
                    .config();
            assertThat(config.getOption(ChannelOption.SO_KEEPALIVE)).isFalse();
            assertThat(config.getOption(EpollChannelOption.TCP_KEEPIDLE)).isEqualTo(600);
            assertThat(config.getOption(EpollChannelOption.TCP_KEEPINTVL)).isEqualTo(60);
            config.setOption(ChannelOption.SO_KEEPALIVE, false);
            config.setOption(EpollChannelOption.TCP_KEEPCNT, 2);
            assertThat(config.getOption(EpollChannelOption.TCP_KEEPCNT)).isEqualTo(2);
        });
        assertProbed(client, address);
    }

    @Test
    void inOneNamespaceOnlyLoopbackGoesUnprobed() {
        InetSocketAddress routed = client.serve();
        InetSocketAddress loopback = client.serve(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        client.peer().run(there -> {
            Traffic.untilMoved(Traffic.lookingAtOnce(there).connect(routed));
            Traffic.untilMoved(there.connect(loopback));
        });
        assertProbed(client, routed);
        assertUnprobed(client, loopback);
    }

    @Test
    void aConnectionThatStaysOnTcpGoesUnprobed() {
        server.peer().use(Node::epoll);
        InetSocketAddress address = server.serve();
        client.peer()
                .run(there -> Traffic.exchange(
                        there.option(SmcChannelOption.UPGRADE_THRESHOLD, 0).connect(address), MIB));
        assertUnprobed(client, address);
    }

    /** The next probe is due within half a minute. While data is unacknowledged, another timer shows instead. */
    static void assertProbed(Container container, InetSocketAddress address) {
        eventually(() ->
                assertThat(socketsTo(container, address)).containsPattern("timer:\\(keepalive,[12]?\\d(\\.\\d+)?sec"));
    }

    static void assertUnprobed(Container container, InetSocketAddress address) {
        eventually(() -> assertThat(socketsTo(container, address)).isNotBlank().doesNotContain("timer"));
    }
}
