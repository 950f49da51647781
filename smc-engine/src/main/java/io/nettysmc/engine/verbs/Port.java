package io.nettysmc.engine.verbs;

import io.nettysmc.engine.settings.PortSelector;
import io.nettysmc.engine.settings.Prefix;
import java.net.InetAddress;

/**
 * A RoCE v2 address of a device's port, as it was when it was listed.
 *
 * @param number the port on its device, counted from 1
 * @param gid the GID, which in RoCE v2 is one of the interface's IP addresses
 * @param prefixLength of that address's subnet
 * @param mac in the low 48 bits
 * @param mtuCode the active MTU: 1 to 5, for 256 to 4096 bytes
 */
public record Port(
        String device,
        int number,
        int gidIndex,
        InetAddress gid,
        int prefixLength,
        long mac,
        String interfaceName,
        int mtuCode,
        boolean isActive) {
    /** The form that {@link PortSelector#parse} reads. */
    public String name() {
        return device + ':' + number + ':' + gidIndex;
    }

    /** All that a {@link PortSelector} can name. */
    public String describe() {
        return name() + " on " + interfaceName + ", GID " + gid.getHostAddress() + '/' + prefixLength;
    }

    boolean matches(PortSelector selector) {
        return selector.matches(device, number, gidIndex, interfaceName, gid);
    }

    public Prefix subnet() {
        return new Prefix(gid, prefixLength);
    }
}
