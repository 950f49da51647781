package io.nettysmc.testsuite.containers;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelException;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioChannelOption;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.channel.unix.IntegerUnixChannelOption;
import io.netty.channel.unix.Socket;
import io.nettysmc.channel.DataPath;
import io.nettysmc.testsuite.support.Agent;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Namespaces;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Successor;
import io.nettysmc.testsupport.Checkout;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.List;
import jdk.net.ExtendedSocketOptions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** A client under the agent has moved between containers, and its program sees only its own options. */
@Tag(Namespaces.TAG)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class AgentOptionsTest {
    private static final int IPPROTO_IP = 0;
    private static final int IP_TTL = 2;
    private static final int SOL_SOCKET = 1;
    private static final int SO_LINGER = 13;
    private static final int IPPROTO_TCP = 6;
    private static final int TCP_KEEPIDLE = 4;

    private Network network;
    private Container client;
    private Container server;

    @BeforeAll
    void start(@TempDir Path folder) throws Exception {
        Namespaces.assumeAvailable();
        Path directory = Container.sharedDirectoryIn(folder);
        network = new Network();
        client = network.add(
                directory,
                Container.User.ROOT,
                Checkout.AGENT_FLAG,
                "-Dio.nettysmc.upgradeThreshold=0",
                "-Dio.nettysmc.meetingTimeoutMillis=20000");
        server = network.add(directory, Container.User.ROOT);
    }

    @BeforeEach
    void newServer() {
        server.peer().use(Node::smc).run(Traffic::lookingAtOnce);
    }

    @AfterAll
    void stop() {
        if (network != null) {
            network.close();
        }
    }

    private static End connectAndMove(Node node, InetSocketAddress address) {
        long upgrades = Agent.count("UPGRADES");
        End end = node.connect(address);
        Agent.awaitCount("UPGRADES", upgrades + 1);
        return end;
    }

    /** Each of the three times was set to 100 before the move. */
    private static void assertOwnOptions(ChannelConfig config, List<ChannelOption<Integer>> numbers) {
        assertThat(config.getOption(ChannelOption.SO_KEEPALIVE)).isFalse();
        for (ChannelOption<Integer> option : numbers) {
            assertThat(config.getOption(option)).as(option.name()).isEqualTo(100);
            config.setOption(option, 120);
            assertThat(config.getOption(option)).as(option.name()).isEqualTo(120);
            assertThatThrownBy(() -> config.setOption(option, -1))
                    .isInstanceOf(ChannelException.class)
                    .hasMessageContaining("Invalid argument");
        }
        for (boolean on : new boolean[] {true, false}) {
            config.setOption(ChannelOption.SO_KEEPALIVE, on);
            assertThat(config.getOption(ChannelOption.SO_KEEPALIVE)).isEqualTo(on);
        }
    }

    @Test
    void onEpoll() {
        InetSocketAddress address = server.serve();
        client.peer().use(Node::epoll).run(there -> {
            List<ChannelOption<Integer>> numbers = List.of(
                    EpollChannelOption.TCP_KEEPIDLE, EpollChannelOption.TCP_KEEPINTVL, EpollChannelOption.TCP_KEEPCNT);
            numbers.forEach(option -> there.option(option, 100));
            Channel channel = connectAndMove(there, address).channel();
            ChannelConfig config = channel.config();
            assertOwnOptions(config, numbers);

            ChannelOption<Integer> byNumber = new IntegerUnixChannelOption("idle", IPPROTO_TCP, TCP_KEEPIDLE);
            config.setOption(byNumber, 500);
            assertThat(config.getOption(byNumber)).isEqualTo(500);
            Socket socket = (Socket) ((EpollSocketChannel) channel).fd();
            assertOwnRawOption(socket, ByteBuffer.allocate(Integer.BYTES), 600);
            assertOwnRawOption(socket, ByteBuffer.allocateDirect(Integer.BYTES), 700);
            assertThat(config.getOption(EpollChannelOption.TCP_KEEPIDLE)).isEqualTo(700);
        });
        Probes.assertOn(client, address);

        client.peer().run(there -> {
            there.end().channel().config().setOption(EpollChannelOption.TCP_USER_TIMEOUT, 500);
            assertThat(there.end().channel().config().getOption(EpollChannelOption.TCP_USER_TIMEOUT))
                    .isEqualTo(500);
        });
    }

    private static void assertOwnRawOption(Socket socket, ByteBuffer value, int seconds) throws IOException {
        socket.setRawOpt(
                IPPROTO_TCP, TCP_KEEPIDLE, value.order(ByteOrder.nativeOrder()).putInt(0, seconds));
        socket.getRawOpt(IPPROTO_TCP, TCP_KEEPIDLE, value.clear().putInt(0, 0));
        assertThat(value.clear().getInt()).isEqualTo(seconds);
    }

    /** Bytes that were saved from a ring have the kernel reset the connection if the process dies. */
    @Test
    void theRawLingerTimeIsTheProgramsOwn() {
        InetSocketAddress address = server.serve();
        long returns = client.peer().use(Node::epoll).get(there -> {
            connectAndMove(there, address).setReading(false);
            return Agent.count("RETURNS_TO_TCP");
        });
        server.peer().run(there -> {
            End end = there.accept();
            end.awaitPath(DataPath.SHARED_MEMORY);
            await(end.send(KIB));
            await(end.channel().deregister());
        });
        client.peer().run(there -> {
            Agent.awaitCount("RETURNS_TO_TCP", returns + 1);
            ByteBuffer value = ByteBuffer.allocate(2 * Integer.BYTES);
            ((Socket) ((EpollSocketChannel) there.end().channel()).fd()).getRawOpt(SOL_SOCKET, SO_LINGER, value);
            assertThat(value.array()).containsOnly(0);
        });
        server.peer().run(there -> await(there.group().register(there.end().channel())));
    }

    @Test
    void aSocketThatIsLeftToTheKernelLosesTheMarkOfItsSyn() {
        InetSocketAddress address = server.serve();
        client.peer().use(Node::epoll).run(there -> {
            Socket socket = Socket.newSocketStream();
            try {
                int usual = socket.getIntOpt(IPPROTO_IP, IP_TTL);
                socket.connect(address);
                assertThat(socket.getIntOpt(IPPROTO_IP, IP_TTL)).isNotEqualTo(usual);

                socket.read(ByteBuffer.allocateDirect(1), 0, 1); // It is on no loop.

                assertThat(socket.getIntOpt(IPPROTO_IP, IP_TTL)).isEqualTo(usual);
            } finally {
                socket.close();
            }
        });
    }

    @Test
    void onNio() {
        InetSocketAddress address = server.serve();
        client.peer()
                .use(() -> Node.epoll(new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory())))
                .run(there -> {
                    List<ChannelOption<Integer>> numbers = List.of(
                            NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPIDLE),
                            NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPINTERVAL),
                            NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPCOUNT));
                    Bootstrap bootstrap = new Bootstrap()
                            .group(there.group())
                            .channel(NioSocketChannel.class)
                            .handler(new ChannelInboundHandlerAdapter());
                    numbers.forEach(option -> bootstrap.option(option, 100));
                    long upgrades = Agent.count("UPGRADES");
                    ChannelFuture connected = bootstrap.connect(address);
                    await(connected);
                    Agent.awaitCount("UPGRADES", upgrades + 1);
                    assertOwnOptions(connected.channel().config(), numbers);
                });
        Probes.assertOn(client, address);
    }

    /** The stream has had tokens, which a connection in one namespace never has. */
    @Test
    void aSuccessorGetsAPlainStreamAndTheProgramsOptions(@TempDir Path folder) {
        InetSocketAddress address = server.serve();
        try (Successor successor = new Successor(folder)) {
            String to = successor.address();
            client.peer().use(Node::epoll).run(there -> {
                End end = connectAndMove(there.option(EpollChannelOption.TCP_KEEPIDLE, 100), address);
                end.setReading(false);
                end.send(10 * KIB);
            });
            server.peer()
                    .run(there -> eventually(() -> assertThat(there.backlog())
                            .anyMatch(
                                    end -> end.sent() == 10 * KIB && end.smc().dataPath() == DataPath.SHARED_MEMORY)));

            End end = successor.takeOver(client.peer().get(there -> Successor.pass(there.end(), to)));

            Traffic.exchange(end, MIB);
            assertThat(end.channel().config().isKeepAlive()).isFalse();
            assertThat(end.channel().config().getOption(EpollChannelOption.TCP_KEEPIDLE))
                    .isEqualTo(100);
        }
    }
}
