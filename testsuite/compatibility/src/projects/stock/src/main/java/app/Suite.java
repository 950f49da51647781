package app;

import static net.bytebuddy.matcher.ElementMatchers.isAbstract;
import static net.bytebuddy.matcher.ElementMatchers.named;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.epoll.EpollEventLoopGroup;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.testsuite.transport.TestsuitePermutation.BootstrapComboFactory;
import io.netty.testsuite.transport.TestsuitePermutation.BootstrapFactory;
import io.netty.testsuite.transport.socket.AbstractClientSocketTest;
import io.netty.testsuite.transport.socket.AbstractServerSocketTest;
import io.netty.testsuite.transport.socket.AbstractSocketTest;
import java.io.IOException;
import java.io.PrintWriter;
import java.lang.invoke.MethodHandles;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.dynamic.loading.ClassLoadingStrategy;
import net.bytebuddy.implementation.FixedValue;
import net.bytebuddy.implementation.MethodCall;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/** Runs classes of Netty's socket testsuite. The arguments are {@code nio} or {@code epoll}, and their names. */
public final class Suite implements BootstrapComboFactory<ServerBootstrap, Bootstrap> {
    /** Keeps the sockets from the garbage collector, which would close them. */
    private static final List<AutoCloseable> HELD = new ArrayList<>();

    private final boolean epoll;
    private final EventLoopGroup servers;
    private final EventLoopGroup clients;

    private Suite(boolean epoll) {
        this.epoll = epoll;
        servers = epoll ? new EpollEventLoopGroup(2) : new NioEventLoopGroup(2);
        clients = epoll ? new EpollEventLoopGroup(2) : new NioEventLoopGroup(2);
    }

    public static void main(String[] args) throws Exception {
        // Left alone, the suite would dial an outside address.
        System.setProperty("io.netty.testsuite.badHost", "127.0.0.1");
        System.setProperty("io.netty.testsuite.badPort", Integer.toString(openBlackHole()));
        Suite suite = new Suite(args[0].equals("epoll"));
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request()
                .configurationParameter("junit.jupiter.execution.timeout.default", "60s");
        for (String name : List.of(args).subList(1, args.length)) {
            request.selectors(DiscoverySelectors.selectClass(suite.onThisTransport(name)));
        }
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        LauncherFactory.create().execute(request.build(), listener, new Paths());
        TestExecutionSummary summary = listener.getSummary();
        summary.printFailuresTo(new PrintWriter(System.out), 12);
        System.out.println("passed=" + summary.getTestsSucceededCount());
        System.exit(summary.getTotalFailureCount() == 0 ? 0 : 1);
    }

    /** Linux drops the SYNs for a listener whose backlog is full. */
    private static int openBlackHole() throws IOException {
        ServerSocketChannel listener = ServerSocketChannel.open().bind(new InetSocketAddress("127.0.0.1", 0), 1);
        HELD.add(listener);
        for (int i = 0; i < 4; i++) {
            SocketChannel filler = SocketChannel.open();
            HELD.add(filler);
            filler.configureBlocking(false);
            filler.connect(listener.getLocalAddress());
        }
        return listener.socket().getLocalPort();
    }

    public static void assertLoopback(SocketAddress address) {
        if (!((InetSocketAddress) address).getAddress().isLoopbackAddress()) {
            throw new AssertionError(address);
        }
    }

    /** A subclass that overrides the suite's hooks for transports. */
    private Class<?> onThisTransport(String name) throws ReflectiveOperationException {
        Class<?> test = Class.forName(AbstractSocketTest.class.getPackageName() + '.' + name);
        Object factory = this;
        if (AbstractClientSocketTest.class.isAssignableFrom(test)) {
            factory = (BootstrapFactory<Bootstrap>) this::newClientInstance;
        } else if (AbstractServerSocketTest.class.isAssignableFrom(test)) {
            factory = (BootstrapFactory<ServerBootstrap>) this::newServerInstance;
        }
        return new ByteBuddy()
                .subclass(test)
                .name(test.getName() + "Run")
                .method(named("newFactories"))
                .intercept(FixedValue.value(List.of(factory)))
                .method(named("newSocketAddress").and(isAbstract()))
                .intercept(FixedValue.value(new InetSocketAddress("127.0.0.1", 0)))
                .method(named("assertAddress"))
                .intercept(MethodCall.invoke(Suite.class.getMethod("assertLoopback", SocketAddress.class))
                        .withAllArguments())
                .make()
                .load(
                        test.getClassLoader(),
                        ClassLoadingStrategy.UsingLookup.of(
                                MethodHandles.privateLookupIn(test, MethodHandles.lookup())))
                .getLoaded();
    }

    @Override
    public ServerBootstrap newServerInstance() {
        return new ServerBootstrap()
                .group(servers)
                .channel(epoll ? EpollServerSocketChannel.class : NioServerSocketChannel.class);
    }

    @Override
    public Bootstrap newClientInstance() {
        return new Bootstrap().group(clients).channel(epoll ? EpollSocketChannel.class : NioSocketChannel.class);
    }

    /** Prints what the agent has counted during each test that passes. */
    private static final class Paths implements TestExecutionListener {
        private Map<String, Long> before = Map.of();

        @Override
        public void executionStarted(TestIdentifier test) {
            before = counters();
        }

        @Override
        public void executionFinished(TestIdentifier test, TestExecutionResult result) {
            if (test.isTest() && result.getStatus() == TestExecutionResult.Status.SUCCESSFUL) {
                System.out.println("path " + growth("UPGRADES") + ' ' + growth("TCP_BYTES_SENT") + ' '
                        + growth("SHARED_MEMORY_BYTES_SENT") + ' ' + test.getUniqueId());
            }
        }

        private long growth(String name) {
            return counters().get(name) - before.get(name);
        }

        @SuppressWarnings("unchecked")
        private static Map<String, Long> counters() {
            try {
                return (Map<String, Long>) Class.forName("io.nettysmc.agent.Premain")
                        .getMethod("counters")
                        .invoke(null);
            } catch (ReflectiveOperationException e) {
                throw new AssertionError("This JVM has no agent", e);
            }
        }
    }
}
