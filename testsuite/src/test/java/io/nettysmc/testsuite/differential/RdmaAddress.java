package io.nettysmc.testsuite.differential;

import io.nettysmc.engine.verbs.Port;
import io.nettysmc.engine.verbs.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Inet4Address;
import java.net.InetAddress;

/** This host's own address on an RDMA port. A connection to it has both ends here, and can use the device. */
public final class RdmaAddress {
    private static InetAddress found;

    private RdmaAddress() {}

    /** The IPv4 address of the port that the property {@code smc.test.port} names, or else of any active one. */
    public static synchronized InetAddress get() {
        if (found == null) {
            found = find(System.getProperty("smc.test.port"));
        }
        return found;
    }

    private static InetAddress find(String chosen) {
        try {
            return Ports.scan().all().stream()
                    .filter(port -> chosen == null || (port.name() + ':').startsWith(chosen + ':'))
                    .filter(Port::isActive)
                    .map(Port::gid)
                    .filter(Inet4Address.class::isInstance)
                    .findFirst()
                    .orElseThrow(
                            () -> new AssertionError("No active RoCE v2 port has an IPv4 address; see docs/lab.md"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
