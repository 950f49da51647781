package io.nettysmc.testsuite.containers;

import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelOption;
import io.netty.channel.epoll.EpollChannelOption;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Scale;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** A connection that has moved is silent on TCP, and must not be forgotten by a router that tracks connections. */
class ForgetfulRouterTest extends TwoContainers {
    @Test
    void aBusyConnectionOutlastsTheRoutersTimeout() {
        int timeoutSeconds = Scale.of(3, 45);
        // The short variant needs a probe each second, which so short a TCP_USER_TIMEOUT brings.
        int userTimeoutMillis = Scale.of(7_000, 0);
        InetSocketAddress service = network.expose(server.serve());
        network.router.addRule("filter", "prerouting", "ct state invalid counter drop");
        network.router.run("sysctl -q net.netfilter.nf_conntrack_tcp_loose=0"
                + " net.netfilter.nf_conntrack_tcp_timeout_established=" + timeoutSeconds);

        client.peer().run(there -> {
            there.option(EpollChannelOption.TCP_USER_TIMEOUT, userTimeoutMillis);
            End busy = Traffic.untilMoved(Traffic.lookingAtOnce(there).connect(service));
            End idle = there.mode(UpgradeMode.OFF).connect(service);
            Traffic.exchange(idle, 1);
            long forgotten = System.nanoTime() + TimeUnit.SECONDS.toNanos(timeoutSeconds + 1);
            eventually(() -> {
                Traffic.exchange(busy, 1);
                assertThat(System.nanoTime() - forgotten).isPositive();
            });
            idle.send(1);
        });
        eventually(() -> assertThat(Probes.output(network.router, "nft list ruleset"))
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
    void underAShortUserTimeoutLostProbesAreRepeatedAndADeadPathIsNoticed() {
        InetSocketAddress address = server.serve();
        client.peer()
                .run(there -> Traffic.untilMoved(Traffic.lookingAtOnce(there).connect(address))
                        .channel()
                        .config()
                        .setOption(EpollChannelOption.TCP_USER_TIMEOUT, 1000));
        Probes.assertOn(client, address);

        // Every second packet of the client's is lost, and it sends nothing but probes.
        String fromClient = "tcp dport " + address.getPort();
        network.router.addRule("filter", "forward", fromClient + " numgen inc mod 2 == 0 drop");
        network.router.addRule("filter", "forward", fromClient + " counter");
        eventually(() ->
                assertThat(Probes.output(network.router, "nft list ruleset")).containsPattern("counter packets [2-9]"));
        client.peer().run(there -> assertThat(there.end().events()).isEmpty());

        network.router.addRule("filter", "forward", fromClient + " drop");
        client.peer().run(there -> {
            there.end().awaitEvent(End.Event.INACTIVE);
            assertThat(there.end().exceptions()).singleElement().asString().contains("timed out");
        });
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
        Probes.assertOn(client, address);
    }

    @Test
    void inOneNamespaceOnlyLoopbackGoesUnprobed() {
        InetSocketAddress routed = client.serve();
        InetSocketAddress loopback = client.serve(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        client.peer().run(there -> {
            Traffic.untilMoved(Traffic.lookingAtOnce(there).connect(routed));
            Traffic.untilMoved(there.connect(loopback));
        });
        Probes.assertOn(client, routed);
        Probes.assertOff(client, loopback);
    }

    @Test
    void aConnectionThatStaysOnTcpGoesUnprobed() {
        server.peer().use(Node::epoll);
        InetSocketAddress address = server.serve();
        client.peer()
                .run(there -> Traffic.exchange(
                        there.option(SmcChannelOption.UPGRADE_THRESHOLD, 0).connect(address), MIB));
        Probes.assertOff(client, address);
    }
}
