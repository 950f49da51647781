package io.nettysmc.testsuite.process;

import static io.nettysmc.testsuite.support.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.channel.unix.IntegerUnixChannelOption;
import io.nettysmc.testsuite.support.Agent;
import io.nettysmc.testsuite.support.Namespaces;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Peer;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Behind a service address two ends meet in the shared directory, and only if the agent has marked the handshake. */
class AgentMarkTest {
    private static final InetSocketAddress SERVER = new InetSocketAddress("10.77.0.1", 7000);
    private static final InetSocketAddress SERVICE = new InetSocketAddress("10.96.0.1", 7000);
    private static final String NETWORK = """
            ip link set lo up
            ip address add 10.77.0.1/32 dev lo
            ip address add 10.77.0.2/32 dev lo
            ip route add 10.96.0.1 dev lo src 10.77.0.2
            nft 'add table ip test; add chain ip test out { type nat hook output priority 0; }'
            nft add rule ip test out ip daddr 10.96.0.1 dnat to 10.77.0.1
            exec "$@"
            """;

    @AutoClose
    private Peer agent;

    @BeforeEach
    void start(@TempDir Path directory) throws Exception {
        Namespaces.assumeAvailable();
        agent = Agent.start(
                List.of("unshare", "--net", "sh", "-ec", NETWORK, "sh"), "-Dio.nettysmc.sharedDirectory=" + directory);
    }

    @ParameterizedTest(name = "on NIO: {0}")
    @ValueSource(booleans = {false, true})
    void aConnectionMoves(boolean nio) {
        if (nio) {
            agent.use(() -> Node.epoll(new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory())));
        }
        agent.run(there -> {
            ServerChannel listener = nio ? new NioServerSocketChannel() : new EpollServerSocketChannel();
            there.serve(listener);
            await(listener.bind(SERVER));
            Channel client = nio ? new NioSocketChannel() : new EpollSocketChannel();
            there.adopt(client);
            await(client.connect(SERVICE));

            Agent.awaitCount("OPEN_ON_SHARED_MEMORY", 2);
        });
    }

    /** With no cookie yet, Netty's first send carries only the SYN, and an ordinary connect follows. */
    @Test
    void aFastOpenSocketIsNeitherMarkedNorAdopted() {
        agent.run(there -> {
            there.listen(SERVER);
            ChannelOption<Integer> ttl = new IntegerUnixChannelOption("ttl", 0, 2);
            Channel client = new EpollSocketChannel();
            there.option(ChannelOption.TCP_FASTOPEN_CONNECT, true).adopt(client);
            int usual = client.config().getOption(ttl);
            client.write(client.alloc().directBuffer().writeZero(1));
            await(client.connect(SERVICE));
            await(client.writeAndFlush(client.alloc().directBuffer().writeZero(1)));

            Agent.awaitCount("TCP_BYTES_RECEIVED", 2);
            assertThat(Agent.count("TCP_BYTES_SENT")).isZero();
            assertThat(client.config().getOption(ttl)).isEqualTo(usual);
        });
    }
}
