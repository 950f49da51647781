package io.nettysmc.benchmarks.load;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The traffic between one client and one server. It never changes, and each {@code with} returns a copy. */
public final class Scenario implements Cloneable {
    /** In place of a number of exchanges: each connection draws its own. */
    public static final int MIXED = 0;

    /** The shape of the traffic, which also says what one operation is. */
    public enum Pattern {
        /** A message and its echo, one at a time on each connection. */
        PING_PONG,
        /** The same, answered on a pool of threads. On Netty, each message takes 10 microseconds of work there. */
        PING_PONG_ON_POOL,
        /** A message and its echo, sent on schedule whether or not earlier ones have been answered. */
        PACED,
        /** A message, flushed by itself, as fast as the server takes them. */
        STREAM,
        /** A large message and its echo. A round is one of them on each connection, all written by one task. */
        FULL_RINGS,
        /** A read of a stream whose writer is always ahead. The latencies are of a paced connection beside them. */
        SLOW_READERS,
        /** A request and its response, one at a time on each connection. */
        HTTP,
        /** A new connection, its exchanges one at a time, and the close. */
        CONNECT,
        /** A new JVM, which makes one exchange and exits. */
        START,
        /** A unary gRPC call, one at a time, with gRPC's default thread pool at both ends. */
        GRPC,
        /** The same, with the application's code on the event loops. */
        GRPC_DIRECT,
        /** As {@link #GRPC}, with grpc-netty-shaded and the transport that it chooses. */
        GRPC_SHADED;

        public boolean isGrpc() {
            return this == GRPC || this == GRPC_DIRECT || this == GRPC_SHADED;
        }

        /** Whether it sends on a schedule, once it is warm. */
        public boolean isPaced() {
            return this == PACED || this == SLOW_READERS;
        }

        /** Whether its rings are meant to be full, so that most bytes may rightly go by TCP. */
        public boolean fillsRings() {
            return this == FULL_RINGS || this == SLOW_READERS;
        }

        /** How many times the usual warm-up it takes to compile its code. */
        public int warmUpFactor() {
            return isGrpc() || this == CONNECT ? 6 : 1;
        }
    }

    private final Pattern pattern;
    private final int size;
    private int connections = 1;
    private int idleConnections;
    private int turnover;
    private int exchanges = 1;
    private int loops = 1;
    private int rate;
    private boolean autocorking = true;
    private boolean containers;
    private boolean idleOnOwnLinks;
    private Variant variant = Variant.USUAL;
    private boolean virtualThreads;
    private @Nullable Stock stock;

    private Scenario(Pattern pattern, int size) {
        this.pattern = pattern;
        this.size = size;
    }

    /** One connection, with no other beside it. */
    public static Scenario of(Pattern pattern, int size) {
        return new Scenario(pattern, size);
    }

    private Scenario with(Consumer<Scenario> change) {
        try {
            Scenario copy = (Scenario) clone();
            change.accept(copy);
            return copy;
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }

    public Pattern pattern() {
        return pattern;
    }

    /** The bytes in a message. */
    public int size() {
        return size;
    }

    /** The busy connections. */
    public int connections() {
        return connections;
    }

    public Scenario withConnections(int value) {
        return with(copy -> copy.connections = value);
    }

    /** Connections that have had enough traffic to upgrade, and are silent since. */
    public int idleConnections() {
        return idleConnections;
    }

    public Scenario withIdleConnections(int value) {
        return with(copy -> copy.idleConnections = value);
    }

    /** Whether each idle connection has a loop of its own at the client, and so a link of its own at the server. */
    public boolean idleOnOwnLinks() {
        return idleOnOwnLinks;
    }

    public Scenario withIdleLinks(int value) {
        return withIdleConnections(value).with(copy -> copy.idleOnOwnLinks = true);
    }

    /** The busy connections that trade places with idle ones before each round. */
    public int turnover() {
        return turnover;
    }

    public Scenario withTurnover(int value) {
        return with(copy -> copy.turnover = value);
    }

    /** The lifetime of a connection under {@link Pattern#CONNECT}, or {@link #MIXED}. */
    public int exchanges() {
        return exchanges;
    }

    public Scenario withExchanges(int value) {
        return with(copy -> copy.exchanges = value);
    }

    /** The event loops at each end. */
    public int loops() {
        return loops;
    }

    public Scenario withLoops(int value) {
        return with(copy -> copy.loops = value);
    }

    /** Requests a second, where the pattern is paced. A stock system is paced if it has a rate. */
    public int rate() {
        return rate;
    }

    public Scenario withRate(int value) {
        return with(copy -> copy.rate = value);
    }

    public boolean autocorking() {
        return autocorking;
    }

    public Scenario withoutAutocorking() {
        return with(copy -> copy.autocorking = false);
    }

    public boolean virtualThreads() {
        return virtualThreads;
    }

    public Scenario onVirtualThreads() {
        return with(copy -> copy.virtualThreads = true);
    }

    /** The system that carries the messages, unless the benchmarks' own programs do. */
    public @Nullable Stock stock() {
        return stock;
    }

    public Scenario on(Stock value) {
        return with(copy -> copy.stock = value);
    }

    public Variant variant() {
        return variant;
    }

    public Scenario withVariant(Variant value) {
        return with(copy -> copy.variant = value);
    }

    /** Whether each end has namespaces of its own, and both have the shared directory. */
    public boolean containers() {
        return containers;
    }

    public Scenario betweenContainers() {
        return with(copy -> copy.containers = true);
    }
}
