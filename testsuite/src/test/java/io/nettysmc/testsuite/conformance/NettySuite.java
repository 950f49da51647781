package io.nettysmc.testsuite.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.ServerChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.testsuite.transport.AbstractIoHandlerEventCountTest;
import io.netty.testsuite.transport.AbstractSingleThreadEventLoopTest;
import io.netty.testsuite.transport.TestsuitePermutation.BootstrapComboFactory;
import io.netty.testsuite.transport.TestsuitePermutation.BootstrapFactory;
import io.netty.testsuite.transport.socket.AbstractSocketReuseFdTest;
import io.netty.testsuite.transport.socket.AbstractSocketShutdownOutputByPeerTest;
import io.netty.testsuite.transport.socket.CompositeBufferGatheringWriteTest;
import io.netty.testsuite.transport.socket.ServerSocketSuspendTest;
import io.netty.testsuite.transport.socket.SocketAddressesTest;
import io.netty.testsuite.transport.socket.SocketAutoReadTest;
import io.netty.testsuite.transport.socket.SocketBufReleaseTest;
import io.netty.testsuite.transport.socket.SocketCancelWriteTest;
import io.netty.testsuite.transport.socket.SocketChannelEOFTest;
import io.netty.testsuite.transport.socket.SocketChannelNotYetConnectedTest;
import io.netty.testsuite.transport.socket.SocketCloseForciblyTest;
import io.netty.testsuite.transport.socket.SocketConditionalWritabilityTest;
import io.netty.testsuite.transport.socket.SocketConnectTest;
import io.netty.testsuite.transport.socket.SocketConnectionAttemptTest;
import io.netty.testsuite.transport.socket.SocketDataReadInitialStateTest;
import io.netty.testsuite.transport.socket.SocketEchoTest;
import io.netty.testsuite.transport.socket.SocketExceptionHandlingTest;
import io.netty.testsuite.transport.socket.SocketFileRegionTest;
import io.netty.testsuite.transport.socket.SocketFixedLengthEchoTest;
import io.netty.testsuite.transport.socket.SocketGatheringWriteTest;
import io.netty.testsuite.transport.socket.SocketHalfClosedTest;
import io.netty.testsuite.transport.socket.SocketMultipleConnectTest;
import io.netty.testsuite.transport.socket.SocketObjectEchoTest;
import io.netty.testsuite.transport.socket.SocketReadPendingTest;
import io.netty.testsuite.transport.socket.SocketRstTest;
import io.netty.testsuite.transport.socket.SocketShutdownOutputBySelfTest;
import io.netty.testsuite.transport.socket.SocketSpdyEchoTest;
import io.netty.testsuite.transport.socket.SocketSslClientRenegotiateTest;
import io.netty.testsuite.transport.socket.SocketSslEchoTest;
import io.netty.testsuite.transport.socket.SocketSslGreetingTest;
import io.netty.testsuite.transport.socket.SocketSslSessionReuseTest;
import io.netty.testsuite.transport.socket.SocketStartTlsTest;
import io.netty.testsuite.transport.socket.SocketStringEchoTest;
import io.netty.testsuite.transport.socket.TrafficShapingHandlerTest;
import io.netty.testsuite.transport.socket.WriteBeforeRegisteredTest;
import io.nettysmc.channel.SmcEventLoopGroup;
import io.nettysmc.channel.SmcIoHandler;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.SmcServerSocketChannel;
import io.nettysmc.channel.SmcSocketChannel;
import io.nettysmc.testsuite.support.Scale;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;

/** The classes of Netty's suite that apply to a stream transport. Only the hooks for transports are overridden. */
@Timeout(120) // For the tests that set no limit of their own.
abstract class NettySuite {
    /** The current test's harness, which {@link RowRun} sets. */
    Harness harness;

    /** JUnit runs this before it initialises any nested class, however the tests were selected. */
    @BeforeAll
    static void keepConnectsOnLoopback() {
        DeadEnds.install();
    }

    @BeforeAll
    static void quietenLogs() {
        QuietLogs.install();
    }

    @InEachRow
    class Echo extends SocketEchoTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return List.of(harness);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return harness.newAddress();
        }
    }

    @InEachRow
    class FixedLengthEcho extends SocketFixedLengthEchoTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return List.of(harness);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return harness.newAddress();
        }
    }

    @InEachRow
    class StringEcho extends SocketStringEchoTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return List.of(harness);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return harness.newAddress();
        }
    }

    @InEachRow
    class ObjectEcho extends SocketObjectEchoTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return List.of(harness);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return harness.newAddress();
        }
    }

    @InEachRow
    class SpdyEcho extends SocketSpdyEchoTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return List.of(harness);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return harness.newAddress();
        }
    }

    @InEachRow
    class GatheringWrite extends SocketGatheringWriteTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return List.of(harness);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return harness.newAddress();
        }
    }

    @InEachRow
    class CompositeGatheringWrite extends CompositeBufferGatheringWriteTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return List.of(harness);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return harness.newAddress();
        }
    }

    @InEachRow
    class FileRegion extends SocketFileRegionTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return List.of(harness);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return harness.newAddress();
        }
    }

    @InEachRow
    class BufRelease extends SocketBufReleaseTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return List.of(harness);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return harness.newAddress();
        }
    }

    @InEachRow
    class CancelWrite extends SocketCancelWriteTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return List.of(harness);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return harness.newAddress();
        }
    }

    @InEachRow
    class ConditionalWritability extends SocketConditionalWritabilityTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return List.of(harness);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return harness.newAddress();
        }
    }

    @InEachRow
    class TrafficShaping extends TrafficShapingHandlerTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return List.of(harness);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return harness.newAddress();
        }
    }

    @InEachRow
    class AutoRead extends SocketAutoReadTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return List.of(harness);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return harness.newAddress();
        }
    }

    @InEachRow
    class ReadPending extends SocketReadPendingTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return List.of(harness);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return harness.newAddress();
        }
    }

    @InEachRow
    class DataReadInitialState extends SocketDataReadInitialStateTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return List.of(harness);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return harness.newAddress();
        }
    }

    @InEachRow
    class ExceptionHandling extends SocketExceptionHandlingTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return List.of(harness);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return harness.newAddress();
        }
    }

    @InEachRow
    class Connect extends SocketConnectTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return List.of(harness);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return harness.newAddress();
        }
    }

    @InEachRow
    class MultipleConnect extends SocketMultipleConnectTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return List.of(harness);
        }
    }

    @InEachRow
    class Addresses extends SocketAddressesTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return List.of(harness);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return harness.newAddress();
        }

        @Override
        protected void assertAddress(SocketAddress address) {
            assertThat(((InetSocketAddress) address).getAddress())
                    .isEqualTo(harness.newAddress().getAddress());
            assertThat(((InetSocketAddress) address).getPort()).isPositive();
        }
    }

    @InEachRow
    class ReuseFd extends AbstractSocketReuseFdTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return List.of(harness);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return harness.newAddress();
        }
    }

    @InEachRow
    class CloseForcibly extends SocketCloseForciblyTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return List.of(harness);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return harness.newAddress();
        }
    }

    @InEachRow
    class Rst extends SocketRstTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return List.of(harness);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return harness.newAddress();
        }
    }

    @InEachRow
    class HalfClosed extends SocketHalfClosedTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return List.of(harness);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return harness.newAddress();
        }
    }

    @InEachRow
    class SslEcho extends SocketSslEchoTest {
        /** Ciphers are slow, so each of the 192 cases has its second allocator only in a full run on the host. */
        @Override
        protected List<ByteBufAllocator> newAllocators() {
            return Scale.isFull() && !LabTimeouts.IN_LAB ? super.newAllocators() : List.of(ByteBufAllocator.DEFAULT);
        }

        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return List.of(harness);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return harness.newAddress();
        }
    }

    @InEachRow
    class SslGreeting extends SocketSslGreetingTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return List.of(harness);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return harness.newAddress();
        }
    }

    @InEachRow
    class SslClientRenegotiate extends SocketSslClientRenegotiateTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return List.of(harness);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return harness.newAddress();
        }
    }

    @InEachRow
    class SslSessionReuse extends SocketSslSessionReuseTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return List.of(harness);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return harness.newAddress();
        }
    }

    @InEachRow
    class StartTls extends SocketStartTlsTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return List.of(harness);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return harness.newAddress();
        }
    }

    @InEachRow
    class ShutdownOutputBySelf extends SocketShutdownOutputBySelfTest {
        @Override
        protected List<BootstrapFactory<Bootstrap>> newFactories() {
            return List.of(harness::newClientInstance);
        }
    }

    @InEachRow
    class ChannelEof extends SocketChannelEOFTest {
        @Override
        protected List<BootstrapFactory<Bootstrap>> newFactories() {
            return List.of(harness::newClientInstance);
        }
    }

    @InEachRow
    class NotYetConnected extends SocketChannelNotYetConnectedTest {
        @Override
        protected List<BootstrapFactory<Bootstrap>> newFactories() {
            return List.of(harness::newClientInstance);
        }
    }

    @InEachRow
    class ConnectionAttempt extends SocketConnectionAttemptTest {
        @Override
        protected List<BootstrapFactory<Bootstrap>> newFactories() {
            return List.of(harness::newClientInstance);
        }
    }

    @InEachRow
    class WriteBeforeRegistered extends WriteBeforeRegisteredTest {
        @Override
        protected List<BootstrapFactory<Bootstrap>> newFactories() {
            return List.of(harness::newClientInstance);
        }
    }

    /** The peer is the row's client, where Netty's subclass has a plain socket. */
    @InEachRow
    class ShutdownOutputByPeer extends AbstractSocketShutdownOutputByPeerTest<SocketChannel> {
        @Override
        protected List<BootstrapFactory<ServerBootstrap>> newFactories() {
            return List.of(harness::newServerInstance);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return harness.newAddress();
        }

        @Override
        protected SocketChannel newSocket() {
            Bootstrap client = harness.newClientInstance().handler(new ChannelInboundHandlerAdapter());
            return (SocketChannel) client.register().syncUninterruptibly().channel();
        }

        @Override
        protected void connect(SocketChannel peer, SocketAddress address) {
            peer.connect(address).syncUninterruptibly();
        }

        @Override
        protected void write(SocketChannel peer, int data) {
            peer.writeAndFlush(peer.alloc().buffer(1).writeByte(data)).syncUninterruptibly();
        }

        @Override
        protected void shutdownOutput(SocketChannel peer) {
            peer.shutdownOutput().syncUninterruptibly();
        }

        @Override
        protected void close(SocketChannel peer) {
            peer.close().syncUninterruptibly();
        }
    }

    @InEachRow
    class ServerSuspend extends ServerSocketSuspendTest {
        @Override
        protected List<BootstrapFactory<ServerBootstrap>> newFactories() {
            return List.of(harness::newServerInstance);
        }
    }

    @InEachRow
    class EventLoop extends AbstractSingleThreadEventLoopTest {
        @Override
        protected boolean supportsChannelIteration() {
            return true;
        }

        @Override
        protected EventLoopGroup newEventLoopGroup() {
            return new SmcEventLoopGroup();
        }

        @Override
        protected EventLoopGroup newAutoScalingEventLoopGroup() {
            return new SmcEventLoopGroup(
                    SCALING_MAX_THREADS, null, AUTO_SCALING_CHOOSER_FACTORY, new SmcIoHandlerConfig());
        }

        @Override
        protected Channel newChannel() {
            return new SmcSocketChannel();
        }

        @Override
        protected Class<? extends ServerChannel> serverChannelClass() {
            return SmcServerSocketChannel.class;
        }
    }

    @InEachRow
    class IoHandlerEventCount extends AbstractIoHandlerEventCountTest {
        @Override
        protected IoHandlerFactory newIoHandlerFactory() {
            return SmcIoHandler.newFactory();
        }
    }
}
