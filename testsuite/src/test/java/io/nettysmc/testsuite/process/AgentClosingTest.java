package io.nettysmc.testsuite.process;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.channel.unix.FileDescriptor;
import io.netty.channel.unix.RawUnixChannelOption;
import io.nettysmc.channel.DataPath;
import io.nettysmc.testsuite.support.Agent;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Peer;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ClosedChannelException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Closing under the agent: from another thread, and with SO_LINGER. */
class AgentClosingTest {
    /** Longer than a test waits, so a thread that lingers fails the test. */
    private static final int LONG_LINGER = 6000;

    @AutoClose
    private final Node plain = Node.epoll();

    @AutoClose
    private final Node smc = Node.smc().eager();

    @AutoClose
    private final Peer agent = Agent.start();

    @Test
    void aSocketThatAnotherThreadClosesAsItIsAdoptedIsNotKept() {
        // With SO_LINGER, Netty closes on another thread.
        InetSocketAddress address = agent.get(there -> there.option(ChannelOption.SO_LINGER, 1)
                .initializing(channel -> channel.eventLoop().execute(channel::close))
                .listen());
        for (int i = 0; i < 500; i++) {
            plain.connect(address).awaitEvent(End.Event.INACTIVE);
        }

        agent.run(there -> there.initializing(channel -> {}).answering());
        End last = smc.connect(address);
        last.awaitPath(DataPath.SHARED_MEMORY);
        last.send(KIB);
        last.awaitReceived(KIB);
        agent.run(
                there -> eventually(() -> assertThat(Agent.count("OPEN_ON_TCP")).isZero()));
    }

    @Test
    void aLateCallOnASocketThatStillLingersFailsAsOnAClosedOne() {
        InetSocketAddress address = listenWithoutReading();
        agent.run(there -> {
            End end = fillWithLinger(there, false, address);
            FileDescriptor descriptor = ((EpollSocketChannel) end.channel()).fd();
            end.channel().close();

            ByteBuffer target = ByteBuffer.allocateDirect(1);
            eventually(() ->
                    assertThatThrownBy(() -> descriptor.read(target, 0, 1)).isInstanceOf(ClosedChannelException.class));
            assertThat(end.channel().closeFuture().isDone())
                    .as("it has stopped lingering")
                    .isFalse();
        });
        plain.accept().setReading(true);
        agent.run(there -> await(there.end().channel().closeFuture()));
    }

    /** While the key is still registered, the JDK turns SO_LINGER off and leaves the close to the loop. */
    @Test
    void aNioLoopDoesNotLinger() {
        InetSocketAddress address = listenWithoutReading();
        agent.use(() -> loops(true)).run(there -> {
            End end = fillWithLinger(there, true, address);
            end.onLoop(() -> {
                end.channel().close();
                eventually(
                        () -> assertThat(end.channel().closeFuture().isDone()).isTrue());
            });
            eventually(() -> assertThat(Agent.count("OPEN_ON_TCP")).isZero());
            await(end.channel().eventLoop().submit(() -> {}));
        });
    }

    @Test
    void aLingerThatIsTurnedOffAsARawOptionHoldsNoCloseUp() {
        InetSocketAddress address = listenWithoutReading();
        agent.run(there -> {
            End end = fillWithLinger(there, false, address);
            setRawLinger(end, false);
            await(end.channel().close());
        });
    }

    @Test
    void aLingerOfZeroAsARawOptionResets() {
        InetSocketAddress address = smc.listen();
        agent.run(there -> there.connect(address));
        End end = smc.accept();
        end.awaitPath(DataPath.SHARED_MEMORY);
        agent.run(there -> {
            Agent.awaitCount("UPGRADES", 1);
            setRawLinger(there.end(), true);
            await(there.end().channel().close());
        });

        end.awaitEvent(End.Event.INACTIVE);
        assertThat(end.exceptions()).singleElement().asString().contains("reset");
    }

    /** The engine sets the kernel's option while it holds saved bytes. Netty asks it to choose who closes. */
    @ParameterizedTest(name = "on NIO: {0}")
    @ValueSource(booleans = {false, true})
    void theProgramReadsItsOwnLingerBack(boolean nio) {
        InetSocketAddress address = smc.listen();
        agent.use(() -> loops(nio)).run(there -> {
            connectWithLinger(there, nio, address).setReading(false);
            Agent.awaitCount("UPGRADES", 1);
        });
        End end = smc.accept();
        end.awaitPath(DataPath.SHARED_MEMORY);
        await(end.send(KIB));

        agent.run(there -> {
            SocketChannel channel = there.end().channel();
            await(channel.deregister());
            there.group().forEach(loop -> {
                if (!channel.isRegistered() && loop != channel.eventLoop()) {
                    await(((EventLoop) loop).register(channel));
                }
            });
            there.end().setReading(true);
            there.end().awaitReceived(KIB);
            assertThat(channel.config().getSoLinger()).isEqualTo(LONG_LINGER);
        });
    }

    private InetSocketAddress listenWithoutReading() {
        return plain.option(ChannelOption.AUTO_READ, false)
                .listenerOption(ChannelOption.SO_RCVBUF, 4 * KIB)
                .listen();
    }

    private static Node loops(boolean nio) {
        return Node.epoll(
                new MultiThreadIoEventLoopGroup(2, nio ? NioIoHandler.newFactory() : EpollIoHandler.newFactory()));
    }

    private static End connectWithLinger(Node node, boolean nio, InetSocketAddress address) {
        SocketChannel channel = nio ? new NioSocketChannel() : new EpollSocketChannel();
        CompletableFuture<End> active =
                node.option(ChannelOption.SO_LINGER, LONG_LINGER).adopt(channel);
        channel.connect(address);
        node.ends().add(await(active));
        return node.end();
    }

    /** Leaves bytes in the socket that the peer does not acknowledge. */
    private static End fillWithLinger(Node node, boolean nio, InetSocketAddress address) {
        End end = connectWithLinger(node, nio, address);
        end.send(MIB);
        Agent.awaitCount("TCP_BYTES_SENT", 32 * KIB);
        return end;
    }

    /** With a time of zero. */
    private static void setRawLinger(End end, boolean on) {
        ByteBuffer value = ByteBuffer.allocate(8).order(ByteOrder.nativeOrder()).putInt(0, on ? 1 : 0);
        end.channel().config().setOption(new RawUnixChannelOption("linger", 1, 13, 8), value);
    }
}
