package io.nettysmc.engine.settings;

import java.net.InetAddress;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A group's settings for RDMA, already checked.
 *
 * @param port the port to use, or null for the one that has the connection's local address
 * @param prefixes where peers may be, besides the port's own subnet
 * @param wellKnownPorts whether to look for peers on connections to ports below 1024
 * @param trafficClass the DSCP and ECN byte of RDMA packets
 */
public record RdmaSettings(
        @Nullable PortSelector port, List<Prefix> prefixes, boolean wellKnownPorts, int trafficClass) {

    /** The settings that the system properties give, or {@link IllegalArgumentException}. */
    public static RdmaSettings fromProperties() {
        String port = SystemProperties.get("rdmaPort");
        String prefixes = SystemProperties.get("rdmaPrefixes");
        return new RdmaSettings(
                port == null ? null : PortSelector.parse(port),
                prefixes == null
                        ? List.of()
                        : Arrays.stream(prefixes.split(",", -1))
                                .map(Prefix::parse)
                                .toList(),
                false,
                0);
    }

    /** Whether packets from a port in {@code subnet} may be sent to {@code peer}. */
    public boolean reaches(Prefix subnet, InetAddress peer) {
        return subnet.contains(peer) || prefixes.stream().anyMatch(prefix -> prefix.contains(peer));
    }
}
