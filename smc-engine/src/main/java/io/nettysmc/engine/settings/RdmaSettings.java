package io.nettysmc.engine.settings;

import static java.util.Objects.requireNonNullElse;

import io.nettysmc.engine.status.StreamPath;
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
 * @param relaxedOrdering whether rings are registered for relaxed PCIe ordering
 */
public record RdmaSettings(
        @Nullable PortSelector port,
        List<Prefix> prefixes,
        boolean wellKnownPorts,
        int trafficClass,
        int serviceLevel,
        Duration ackTimeout,
        boolean relaxedOrdering) {
    /** Why RDMA is not used on a host that has it, and the cure. */
    public static final String NOT_NAMED = "This host has RDMA, which is neither encrypted nor authenticated, and is"
            + " off until it is named. If its network is trusted, set -Dio.nettysmc.fabrics=shared_memory,rdma at both"
            + " ends.";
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
                values.get(Settings.RDMA_ACK_TIMEOUT),
                values.get(Settings.RDMA_RELAXED_ORDERING));
    }

    /** Whether the operator has asked for RDMA on a connection with these settings. */
    public boolean isNamed(SocketSettings connection) {
        return !connection.excludes(StreamPath.RDMA)
                && (connection.fabrics != null || port != null || !prefixes.isEmpty());
    }

    /** Whether RDMA may reach {@code peer} even if that is on none of this host's subnets. */
    public boolean mayReachBeyondSubnets(InetAddress peer) {
        return isPrivate(peer) || isInPrefixes(peer);
    }

    private static boolean isPrivate(InetAddress peer) {
        return PRIVATE.stream().anyMatch(prefix -> prefix.contains(peer));
    }

    private boolean isInPrefixes(InetAddress peer) {
        return prefixes.stream().anyMatch(prefix -> prefix.contains(peer));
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
        return reaches(subnet, peer) || (!subnet.contains(local) && isPrivate(peer));
    }

    /** Whether packets from a port in {@code subnet} may be sent to {@code peer}. */
    public boolean reaches(Prefix subnet, InetAddress peer) {
        return subnet.contains(peer) || isInPrefixes(peer);
    }
}
