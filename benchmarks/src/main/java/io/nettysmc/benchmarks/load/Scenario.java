package io.nettysmc.benchmarks.load;

/**
 * The traffic between one client and one server.
 *
 * @param size the bytes in a message
 * @param connections the busy connections
 * @param idleConnections connections that have had enough traffic to upgrade, and are silent since
 * @param rate requests a second, for {@link Pattern#PACED}
 * @param autocorking false to turn SMC's off
 */
public record Scenario(Pattern pattern, int size, int connections, int idleConnections, int rate, boolean autocorking) {
    /** The shape of the traffic, which also says what one operation is. */
    public enum Pattern {
        /** A message and its echo, one at a time on each connection. */
        PING_PONG,
        /** A message and its echo, sent on schedule whether or not earlier ones have been answered. */
        PACED,
        /** A message, flushed by itself, as fast as the server takes them. */
        STREAM,
        /** A request and its response, one at a time on each connection. */
        HTTP,
        /** The same, with autoRead off at both ends. */
        HTTP_MANUAL_READ,
        /** A new connection, a message, its echo and the close. */
        CONNECT,
        /** A unary gRPC call, one at a time, with gRPC's default thread pool at both ends. */
        GRPC,
        /** The same, with the application's code on the event loops. */
        GRPC_DIRECT;

        public boolean isGrpc() {
            return this == GRPC || this == GRPC_DIRECT;
        }

        /** How many times the usual warm-up it takes to compile its code. */
        public int warmUpFactor() {
            return isGrpc() ? 6 : 1;
        }
    }

    /** One connection, with no other beside it. */
    public static Scenario of(Pattern pattern, int size) {
        return new Scenario(pattern, size, 1, 0, 0, true);
    }

    public Scenario withConnections(int count) {
        return new Scenario(pattern, size, count, idleConnections, rate, autocorking);
    }

    public Scenario withIdleConnections(int count) {
        return new Scenario(pattern, size, connections, count, rate, autocorking);
    }

    public Scenario withRate(int perSecond) {
        return new Scenario(pattern, size, connections, idleConnections, perSecond, autocorking);
    }

    public Scenario withoutAutocorking() {
        return new Scenario(pattern, size, connections, idleConnections, rate, false);
    }
}
