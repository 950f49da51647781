package io.nettysmc.engine.settings;

import static java.util.Objects.requireNonNullElse;

import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A group's settings for RDMA, already checked.
 *
 * @param port the port to use, or null for the one that has the connection's local address
 * @param prefixes where peers may be, besides the port's own subnet
 * @param wellKnownPorts whether to look for peers on connections to ports below 1024
 * @param trafficClass the DSCP and ECN byte of RDMA packets
 * @param serviceLevel their VLAN priority
 * @param ackTimeout how long a packet may go unacknowledged before it is sent again
 */
public record RdmaSettings(
        @Nullable PortSelector port,
        List<Prefix> prefixes,
        boolean wellKnownPorts,
        int trafficClass,
        int serviceLevel,
        Duration ackTimeout) {
    /** Devices count the time-out in this unit, times a power of two. */
    private static final long ACK_UNIT_NANOS = 4096;

    /** The private address ranges of RFC 1918, RFC 6598 and RFC 4193. */
    private static final List<Prefix> PRIVATE = Stream.of(
                    "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "fc00::/7")
            .map(Prefix::parse)
            .toList();

    public static RdmaSettings of(SettingValues values) {
        return new RdmaSettings(
                values.given(Settings.RDMA_PORT),
                requireNonNullElse(values.given(Settings.RDMA_PREFIXES), List.of()),
                values.get(Settings.RDMA_ON_WELL_KNOWN_PORTS),
                values.get(Settings.RDMA_TRAFFIC_CLASS),
                values.get(Settings.RDMA_SERVICE_LEVEL),
                values.get(Settings.RDMA_ACK_TIMEOUT));
    }

    /** The least n for which the devices' unit, times two to the n, is {@link #ackTimeout} or more. */
    public int ackTimeoutExponent() {
        return Long.SIZE - Long.numberOfLeadingZeros((ackTimeout.toNanos() - 1) / ACK_UNIT_NANOS);
    }

    /**
     * Whether to look for RDMA at a TCP connection's {@code peer}, from a port in {@code subnet}. If TCP has another
     * network than that, the peer's address says nothing of where its own port is, which the handshake checks.
     */
    public boolean mayHaveRdma(Prefix subnet, InetAddress local, InetAddress peer) {
        return reaches(subnet, peer)
                || (!subnet.contains(local) && PRIVATE.stream().anyMatch(prefix -> prefix.contains(peer)));
    }

    /** Whether packets from a port in {@code subnet} may be sent to {@code peer}. */
    public boolean reaches(Prefix subnet, InetAddress peer) {
        return subnet.contains(peer) || prefixes.stream().anyMatch(prefix -> prefix.contains(peer));
    }
}
