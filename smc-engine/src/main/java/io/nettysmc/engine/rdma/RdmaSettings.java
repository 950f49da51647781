package io.nettysmc.engine.rdma;

import io.nettysmc.engine.verbs.Port;
import io.nettysmc.engine.verbs.PortSelector;
import java.net.InetAddress;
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

    /** Whether packets from {@code from} may be sent to {@code peer}. */
    boolean reaches(Port from, InetAddress peer) {
        return new Prefix(from.gid(), from.prefixLength()).contains(peer)
                || prefixes.stream().anyMatch(prefix -> prefix.contains(peer));
    }
}
