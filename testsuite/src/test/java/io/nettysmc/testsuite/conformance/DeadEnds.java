package io.nettysmc.testsuite.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.resolver.AbstractAddressResolver;
import io.netty.resolver.AddressResolver;
import io.netty.resolver.AddressResolverGroup;
import io.netty.testsuite.transport.socket.SocketTestPermutation;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Promise;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.List;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * Sockets on loopback for the connects that the suite wants to fail. Left alone, it would dial an outside address for
 * a time-out, and a fixed port for a refusal. The sockets stay open until the JVM exits.
 */
final class DeadEnds {
    private static final int MAX_QUEUED = 16;
    private static final int PROBE_MILLIS = 500;

    /** Keeps the sockets from the garbage collector, which would close them. */
    private static final List<AutoCloseable> HELD = new ArrayList<>();

    private static final InetSocketAddress BLACK_HOLE;
    private static final InetSocketAddress CLOSED_PORT;

    static {
        try {
            BLACK_HOLE = openBlackHole();
            CLOSED_PORT = reservePort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends a connect to one of the suite's fixed ports to a port that is ours, and refuses. */
    static final AddressResolverGroup<InetSocketAddress> RESOLVER = new AddressResolverGroup<>() {
        @Override
        protected AddressResolver<InetSocketAddress> newResolver(EventExecutor executor) {
            return new Resolver(executor);
        }
    };

    private DeadEnds() {}

    /** Must run before the suite reads these properties, which it does once. */
    static void install() {
        System.setProperty("io.netty.testsuite.badHost", BLACK_HOLE.getAddress().getHostAddress());
        System.setProperty("io.netty.testsuite.badPort", Integer.toString(BLACK_HOLE.getPort()));
        assertThat(List.of(suiteConstant("BAD_HOST"), suiteConstant("BAD_PORT")))
                .as("what the suite will dial; if it differs, something loaded SocketTestPermutation too early")
                .containsExactly(BLACK_HOLE.getAddress().getHostAddress(), BLACK_HOLE.getPort());
    }

    private static Object suiteConstant(String name) {
        try {
            return ReflectionSupport.tryToReadFieldValue(SocketTestPermutation.class.getDeclaredField(name), null)
                    .get();
        } catch (Exception e) {
            throw new IllegalStateException("Cannot tell which address the suite will dial", e);
        }
    }

    /** Linux drops the SYNs for a listener whose backlog is full. */
    private static InetSocketAddress openBlackHole() throws IOException {
        ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        HELD.add(listener);
        for (int i = 0; i < MAX_QUEUED; i++) {
            Socket filler = new Socket();
            HELD.add(filler);
            try {
                filler.connect(listener.getLocalSocketAddress(), PROBE_MILLIS);
            } catch (SocketTimeoutException full) {
                return (InetSocketAddress) listener.getLocalSocketAddress();
            }
        }
        throw new IOException("A listener with a backlog of 1 took " + MAX_QUEUED + " connections");
    }

    private static InetSocketAddress reservePort() throws IOException {
        Socket socket = new Socket();
        HELD.add(socket);
        socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        return (InetSocketAddress) socket.getLocalSocketAddress();
    }

    private static final class Resolver extends AbstractAddressResolver<InetSocketAddress> {
        Resolver(EventExecutor executor) {
            super(executor, InetSocketAddress.class);
        }

        @Override
        protected boolean doIsResolved(InetSocketAddress address) {
            int port = address.getPort();
            return !address.isUnresolved() && port != 0 && port != SocketTestPermutation.UNASSIGNED_PORT;
        }

        /** The suite gives only the black hole by name. */
        @Override
        protected void doResolve(InetSocketAddress address, Promise<InetSocketAddress> promise) {
            promise.setSuccess(address.isUnresolved() ? BLACK_HOLE : CLOSED_PORT);
        }

        @Override
        protected void doResolveAll(InetSocketAddress address, Promise<List<InetSocketAddress>> promise) {
            promise.setFailure(new UnsupportedOperationException("a bootstrap asks for one address"));
        }
    }
}
