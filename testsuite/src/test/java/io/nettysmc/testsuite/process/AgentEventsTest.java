package io.nettysmc.testsuite.process;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SelectStrategy;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.nettysmc.channel.DataPath;
import io.nettysmc.testsuite.support.Agent;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Peer;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What a loop learns from its wait under the agent, where Netty waits or reads in an unusual way. */
class AgentEventsTest {
    /** In the peer: ends a task that holds the loop up. */
    private static final CompletableFuture<Void> RELEASE = new CompletableFuture<>();

    @AutoClose
    private final Node smc = Node.smc().eager();

    @AutoClose
    private final Peer agent = Agent.start();

    @Test
    void aLoopThatWaitsBusilyRunsItsTasksAndTimers() {
        InetSocketAddress address = smc.answering().listen();
        agent.use(() -> Node.epoll(new MultiThreadIoEventLoopGroup(
                1, EpollIoHandler.newFactory(0, () -> (selectNow, hasTasks) -> SelectStrategy.BUSY_WAIT))));

        agent.run(there -> {
            End end = there.connect(address);
            Agent.awaitCount("UPGRADES", 1);
            for (int i = 1; i <= 3; i++) {
                await(there.group().schedule(() -> {}, 20, TimeUnit.MILLISECONDS));
                end.send(KIB);
                end.awaitReceived((long) i * KIB);
            }
            assertThat(Agent.count("SHARED_MEMORY_BYTES_RECEIVED")).isPositive();
        });
    }

    @Test
    void aChannelThatMovesToALoopOnAVirtualThreadGoesOnReading() {
        assumeTrue(Runtime.version().feature() >= 21, "This Java has no virtual threads");
        InetSocketAddress address = smc.listen();
        agent.use(() -> Node.epoll(new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory())));
        agent.run(there -> {
            SocketChannel channel = new NioSocketChannel();
            CompletableFuture<End> active = there.adopt(channel);
            channel.connect(address);
            there.ends().add(await(active));
            Agent.awaitCount("UPGRADES", 1);

            ExecutorService virtual = (ExecutorService)
                    Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
            EventLoopGroup other = new MultiThreadIoEventLoopGroup(1, virtual, NioIoHandler.newFactory());
            other.schedule(() -> {}, 1, TimeUnit.HOURS); // With no timer, Netty would look again each second.
            await(channel.deregister());
            await(other.register(channel));
        });

        End end = smc.accept();
        for (int i = 1; i <= 3; i++) {
            long total = (long) i * KIB;
            await(end.send(KIB));
            agent.run(there -> there.end().awaitReceived(total));
        }
    }

    /** Netty splices only a buffer's worth after a hang-up and then closes, and a ring holds many. */
    @Test
    @SuppressWarnings("deprecation") // Programs still splice.
    void aChannelThatSplicesGetsAllThatCameBeforeTheHangUp() {
        InetSocketAddress address = agent.get(Node::listen);
        End end = smc.connect(address);
        end.expectEcho();
        end.awaitPath(DataPath.SHARED_MEMORY);
        agent.run(there -> {
            EpollSocketChannel channel = (EpollSocketChannel) there.accept().channel();
            channel.spliceTo(channel, Integer.MAX_VALUE);
        });
        end.send(1);
        end.awaitReceived(1);

        agent.run(there -> {
            CompletableFuture<Void> held = new CompletableFuture<>();
            there.group().execute(() -> {
                held.complete(null);
                await(RELEASE);
            });
            await(held);
        });
        await(end.send(30 * KIB));
        await(end.channel().shutdownOutput());
        agent.run(there -> {
            RELEASE.complete(null);
            there.end().awaitEvent(End.Event.INACTIVE);
            assertThat(Agent.count("SHARED_MEMORY_BYTES_RECEIVED") + Agent.count("TCP_BYTES_RECEIVED"))
                    .isEqualTo(1 + 30 * KIB);
        });
        end.awaitReceived(1 + 30 * KIB);
    }
}
