package io.nettysmc.testsuite.support;

import io.nettysmc.channel.DataPath;
import io.nettysmc.engine.verbs.PortScanner;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.net.Inet4Address;
import java.net.InetAddress;

/** A fabric to test on, with a local address at which two ends on this machine can use it. */
public record Fabric(DataPath path, InetAddress address) implements Serializable {
    public static Fabric sharedMemory() {
        return new Fabric(DataPath.SHARED_MEMORY, InetAddress.getLoopbackAddress());
    }

    /** The name of the RDMA port that has the address. */
    public String portName() {
        try {
            return PortScanner.scan().forAddress(address).name();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The first active RDMA port with an IPv4 address, or the one that {@code -Dsmc.test.port} names. */
    public static Fabric rdma() {
        String chosen = System.getProperty("smc.test.port");
        try {
            return PortScanner.scan().all().stream()
                    .filter(port -> chosen == null || (port.name() + ":").startsWith(chosen + ":"))
                    .filter(port -> port.isActive() && port.address() instanceof Inet4Address)
                    .map(port -> new Fabric(DataPath.RDMA, port.address()))
                    .findFirst()
                    .orElseThrow(() -> new AssertionError("No active RDMA port has an IPv4 address"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
