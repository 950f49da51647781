package io.nettysmc.testsuite.rdma;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static io.nettysmc.testsuite.support.Waiting.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.netty.util.internal.logging.InternalLoggerFactory;
import io.netty.util.internal.logging.JdkLoggerFactory;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcException;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.engine.verbs.Port;
import io.nettysmc.engine.verbs.PortScanner;
import io.nettysmc.testsuite.support.Causes;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Meters;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.OnSoftwareDevices;
import io.nettysmc.testsuite.support.Pair;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.RecordedLog;
import io.nettysmc.testsuite.support.Waiting;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where RDMA is used, and what happens where it cannot be. */
class ReachTest extends TwoLoops {
    @Test
    void ipv6() throws IOException {
        restart(anyPort());
        InetAddress address = PortScanner.scan().all().stream()
                .filter(port -> port.isActive() && port.address() instanceof Inet6Address)
                .map(Port::address)
                .filter(each -> !each.isLinkLocalAddress())
                .findFirst()
                .orElseThrow();
        Pair.connect(client, server, server.listen(new InetSocketAddress(address, 0)))
                .awaitPath(DataPath.RDMA)
                .assertUsesFabric();
    }

    @Test
    @Causes("fallbacks reason=rdma_unavailable")
    void aPortCanBeNamed() {
        restart(anyPort().setRdmaPort(fabric.portName()));
        connect().assertUsesFabric();

        restart(config().setRdmaPort("nothing9"));
        assertThat(failureOf(client.startConnecting(server.listen())))
                .isInstanceOf(SmcException.class)
                .hasMessageMatching("(?s)RDMA_UNAVAILABLE.*nothing9.*|PEER_CLOSED.*");
        Pair pair = Pair.connect(client.mode(UpgradeMode.AUTO).eager(), server.mode(UpgradeMode.AUTO));
        pair.client().awaitFallback(FallbackReason.RDMA_UNAVAILABLE);
        assertThat(pair.client().smc().fallback().message()).contains("nothing9");
    }

    /** As in a pod whose second network has the RDMA port. */
    @ParameterizedTest
    @ValueSource(strings = {"eth1", "10.99.1.0/24"})
    @OnSoftwareDevices
    void aPortOnAnotherNetworkThanTcpsIsNamedByInterfaceOrSubnet(String port) {
        restart(anyPort().setRdmaPort(port));
        Pair.connect(client, server, server.listen(new InetSocketAddress("10.99.0.1", 0)))
                .awaitPath(DataPath.RDMA)
                .assertUsesFabric();
    }

    @Test
    void aWellKnownPortStaysOnTcpUnlessItIsAllowed() {
        assumeTrue("root".equals(System.getProperty("user.name")), "Only root, as in the lab, may bind such a port");
        server.mode(UpgradeMode.AUTO).eager();
        client.mode(UpgradeMode.AUTO).eager();
        Pair pair = Pair.connect(client, server, server.listen(new InetSocketAddress(fabric.address(), 1023)));
        pair.client().awaitFallback(FallbackReason.NO_FABRIC);
        assertThat(pair.client().smc().fallback().message()).contains("rdmaOnWellKnownPorts");

        restart(config().setRdmaOnWellKnownPorts(true));
        Pair.connect(client, server, server.listen(new InetSocketAddress(fabric.address(), 1022)))
                .awaitPath(DataPath.RDMA)
                .assertUsesFabric();
    }

    @Test
    void rdmaIsUsedOnlyOnceItIsNamed() {
        try (Node unnamed = Node.smc().eager();
                Node byPort = Node.smc(config()).eager()) {
            // Shared memory, which would reach this peer, is the server's to refuse.
            InetSocketAddress address = server.mode(UpgradeMode.AUTO).eager().listen();
            End end = unnamed.option(SmcChannelOption.MEETING_TIMEOUT_MILLIS, 2_000)
                    .connect(address);
            end.awaitFallback(FallbackReason.NO_ANSWER);
            assertThat(end.smc().fallback().message()).contains("-Dio.nettysmc.fabrics=shared_memory,rdma");
            server.accept().awaitFallback(FallbackReason.NO_ANSWER);

            byPort.option(SmcChannelOption.MEETING_TIMEOUT_MILLIS, 10_000)
                    .connect(address)
                    .awaitPath(DataPath.RDMA);
        }
    }

    @Test
    void anEndThatRequiresRdmaFindsOneThatWouldHaveWaited() {
        server.mode(UpgradeMode.AUTO);
        connect().assertUsesFabric();
    }

    @Test
    void aPlainServerSeesOnlyTheApplicationsBytes() {
        try (Node plain = Node.epoll().answering()) {
            End end = client.mode(UpgradeMode.AUTO).connect(plain.listen(new InetSocketAddress(fabric.address(), 0)));
            End far = plain.accept();
            // Each end verifies every byte, so one of ours in the stream would fail it.
            eventually(() -> {
                end.send(5000);
                end.awaitReceived(end.sent());
                assertThat(end.fallbackReason()).isEqualTo(FallbackReason.NO_ANSWER);
            });
            await(end.channel().close());
            far.awaitCleanEnd(end.sent());
        }
    }

    @Test
    void aUdpServiceOnTheServersPortKeepsItAndSeesAFewDatagramsAtMost() throws IOException {
        try (DatagramSocket service = new DatagramSocket(null)) {
            service.setReuseAddress(true);
            service.bind(new InetSocketAddress(fabric.address(), 0));
            InetSocketAddress address = (InetSocketAddress) service.getLocalSocketAddress();
            client.mode(UpgradeMode.AUTO).option(SmcChannelOption.UPGRADE_THRESHOLD, 0);
            Pair pair = Pair.connect(
                    client, server, server.mode(UpgradeMode.AUTO).eager().listen(address));
            pair.server().awaitFallback(FallbackReason.NO_FABRIC);
            pair.client().awaitFallback(FallbackReason.NO_ANSWER);

            service.setSoTimeout(100);
            int datagrams = 0;
            try {
                for (; ; datagrams++) {
                    service.receive(new DatagramPacket(new byte[100], 100));
                }
            } catch (SocketTimeoutException end) {
                assertThat(datagrams).isBetween(1, 5);
            }
            pair.exchange(100);
        }
    }

    @Test
    @Tag("kernel")
    @Causes({"fallbacks reason=memlock_limit", "fallbacks reason=peer_declined"})
    void withLittleLockableMemoryConnectionsUseTcpAndOneLineSaysWhy(Meters meters) {
        Fabric chosen = fabric;
        try (Peer peer = startWithMemlock(64 * KIB)) {
            peer.use(() -> {
                InternalLoggerFactory.setDefaultFactory(JdkLoggerFactory.INSTANCE);
                RecordedLog.start();
                return Node.smc(chosen, new SmcIoHandlerConfig().setHandshakeTimeout(Waiting.DEADLINE))
                        .answering();
            });
            InetSocketAddress address = peer.get(Node::listen);
            for (int i = 0; i < 3; i++) {
                End end = client.mode(UpgradeMode.AUTO).connect(address);
                peer.run(Node::accept);
                eventually(() -> {
                    end.send(20 * KIB);
                    end.awaitReceived(end.sent());
                    assertThat(end.fallbackReason()).isEqualTo(FallbackReason.PEER_DECLINED);
                });
                end.send(MIB);
                end.awaitReceived(end.sent());
                assertThat(end.receivedByFabric()).isZero();
            }
            assertThat(peer.<List<String>>get(there -> RecordedLog.lines()))
                    .singleElement()
                    .asString()
                    .contains("MEMLOCK_LIMIT", "is 64 KiB", "needs 512 KiB for each connection", "ulimit -l");
            meters.include(peer);
        }
    }
}
