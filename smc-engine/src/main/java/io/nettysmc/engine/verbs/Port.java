package io.nettysmc.engine.verbs;

import io.nettysmc.engine.settings.PortSelector;
import io.nettysmc.engine.settings.Prefix;
import io.nettysmc.engine.settings.RdmaSettings;
import io.nettysmc.engine.wire.InfiniBandAddress;
import java.net.InetAddress;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An IP address of a device's port, as it was when it was listed.
 *
 * @param number the port on its device, counted from 1
 * @param pkeyIndex where the port's table has the interface's partition, which is 0 on RoCE
 * @param gid on RoCE v2 the IP address, and on InfiniBand a subnet prefix and the port's GUID
 * @param mac in the low 48 bits, which on InfiniBand hold an {@link InfiniBandAddress}
 * @param subnet the interface's address, and the length of its prefix
 * @param mtuCode the active MTU: 1 to 5, for 256 to 4096 bytes
 */
public record Port(
        String device,
        int number,
        int gidIndex,
        int pkeyIndex,
        InetAddress gid,
        long mac,
        String interfaceName,
        Prefix subnet,
        int mtuCode,
        boolean isActive) {
    public InetAddress address() {
        return subnet.network();
    }

    /** Null on RoCE. */
    public @Nullable InfiniBandAddress infiniBand() {
        return InfiniBandAddress.ofMac(mac);
    }

    /** The form that {@link PortSelector#parse} reads. */
    public String name() {
        return device + ':' + number + ':' + gidIndex;
    }

    /** All that a {@link PortSelector} can name, and how peers address the port. */
    public String describe() {
        String where = infiniBand() == null
                ? "GID " + subnet
                : subnet + ", InfiniBand GID " + gid.getHostAddress() + ", " + infiniBand();
        return name() + " on " + interfaceName + ", " + where;
    }

    boolean matches(PortSelector selector) {
        return selector.matches(device, number, gidIndex, interfaceName, address());
    }

    /** Why no link may lead from here to the port that a peer describes, with the cure, or null if one may. */
    public @Nullable String obstacleTo(InetAddress peerGid, long peerMac, RdmaSettings settings) {
        InfiniBandAddress own = infiniBand();
        InfiniBandAddress peer = InfiniBandAddress.ofMac(peerMac);
        if (own == null && peer == null) {
            return settings.reaches(subnet, peerGid)
                    ? null
                    : "The peer's RDMA port is outside the subnet of " + name() + ". Add it to rdmaPrefixes.";
        }
        String obstacle;
        if (own == null || peer == null) {
            obstacle = peer == null ? "is on RoCE" : "is on InfiniBand";
        } else if (!Arrays.equals(Ports.gidBytes(gid), 0, Long.BYTES, Ports.gidBytes(peerGid), 0, Long.BYTES)) {
            obstacle = "is on another InfiniBand subnet, with the GID " + peerGid.getHostAddress();
        } else if (!own.sharesPartitionWith(peer)) {
            obstacle = "has " + peer + ", but both must be in one partition, and one a full member";
        } else {
            return null;
        }
        return "The peer's RDMA port " + obstacle + ". This one is " + describe() + ". Choose others with rdmaPort.";
    }
}
