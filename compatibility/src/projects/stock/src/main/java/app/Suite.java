package app;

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
import io.netty.testsuite.transport.socket.AbstractSocketTest;
import java.io.PrintWriter;
import java.lang.invoke.MethodHandles;
import java.util.List;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.dynamic.loading.ClassLoadingStrategy;
import net.bytebuddy.implementation.FixedValue;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/** Runs classes of Netty's socket testsuite. The arguments are {@code nio} or {@code epoll}, and their names. */
public final class Suite implements BootstrapComboFactory<ServerBootstrap, Bootstrap> {
    private final boolean epoll;
    private final EventLoopGroup servers;
    private final EventLoopGroup clients;

    private Suite(boolean epoll) {
        this.epoll = epoll;
        servers = epoll ? new EpollEventLoopGroup(2) : new NioEventLoopGroup(2);
        clients = epoll ? new EpollEventLoopGroup(2) : new NioEventLoopGroup(2);
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        // Left alone, the suite would dial an outside address.
        System.setProperty("io.netty.testsuite.badHost", "127.0.0.1");
        Suite suite = new Suite(args[0].equals("epoll"));
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request()
                .configurationParameter("junit.jupiter.execution.timeout.default", "60s");
        for (String name : List.of(args).subList(1, args.length)) {
            request.selectors(DiscoverySelectors.selectClass(suite.onThisTransport(name)));
        }
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        LauncherFactory.create().execute(request.build(), listener);
        TestExecutionSummary summary = listener.getSummary();
        summary.printFailuresTo(new PrintWriter(System.out), 12);
        System.out.println("passed=" + summary.getTestsSucceededCount());
        System.exit(summary.getTotalFailureCount() == 0 ? 0 : 1);
    }

    /** A subclass that overrides the suite's one hook for transports. */
    private Class<?> onThisTransport(String name) throws ReflectiveOperationException {
        Class<?> test = Class.forName(AbstractSocketTest.class.getPackageName() + '.' + name);
        BootstrapFactory<Bootstrap> clientOnly = this::newClientInstance;
        return new ByteBuddy()
                .subclass(test)
                .name(test.getName() + "Run")
                .method(named("newFactories"))
                .intercept(
                        FixedValue.value(List.of(AbstractSocketTest.class.isAssignableFrom(test) ? this : clientOnly)))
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
}
