package io.nettysmc.engine.verbs;

import io.nettysmc.engine.settings.PortSelector;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The host's RDMA ports at one moment. Immutable, so any thread may share it. */
public final class Ports {
    static final int GID_SIZE = 16;

    private static final byte[] MAPPED_PREFIX = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1, -1};

    private final List<Port> ports;

    /** A sentence for each device that has no port here. */
    private final List<String> obstacles;

    public Ports(List<Port> ports, List<String> obstacles) {
        this.ports = List.copyOf(ports);
        this.obstacles = List.copyOf(obstacles);
    }

    /** Every address of every port, active or not. */
    public List<Port> all() {
        return ports;
    }

    /** Why no port can serve, with the cure, or null if one can. */
    public @Nullable String obstacle() {
        return ports.stream().allMatch(port -> port.address().isLinkLocalAddress())
                ? ("No RDMA device can be used. " + String.join(" ", obstacles)).strip()
                : null;
    }

    /** The port that has this local address, an active one if possible, or null. */
    public @Nullable Port forAddress(InetAddress local) {
        byte[] wanted = gidBytes(local);
        return ports.stream()
                .filter(port -> Arrays.equals(gidBytes(port.address()), wanted))
                .max(Comparator.comparing(Port::isActive))
                .orElse(null);
    }

    /**
     * The port that a user chose, or null. Where the choice leaves room, it prefers an active port, then the local
     * address itself, then one of its family, and takes a link-local address last.
     */
    public @Nullable Port select(PortSelector selector, InetAddress local) {
        byte[] wanted = gidBytes(local);
        return ports.stream()
                .filter(port -> port.matches(selector))
                .max(Comparator.comparing(Port::isActive)
                        .thenComparing(port -> Arrays.equals(gidBytes(port.address()), wanted))
                        .thenComparing(port -> !port.address().isLinkLocalAddress())
                        .thenComparing(port -> isMapped(gidBytes(port.address())) == isMapped(wanted)))
                .orElse(null);
    }

    /**
     * The active addresses, of {@code taken}'s family and not link-local, of the other ports that {@code selector}
     * allows. Other devices come first.
     */
    public List<Port> besides(Port taken, @Nullable PortSelector selector) {
        return ports.stream()
                .filter(port -> !port.device().equals(taken.device()) || port.number() != taken.number())
                .filter(port -> port.isActive() && (selector == null || port.matches(selector)))
                .filter(port -> !port.address().isLinkLocalAddress())
                .filter(port -> isMapped(gidBytes(port.address())) == isMapped(gidBytes(taken.address())))
                .sorted(Comparator.comparing(port -> port.device().equals(taken.device())))
                .toList();
    }

    private static boolean isMapped(byte[] gid) {
        return Arrays.equals(gid, 0, MAPPED_PREFIX.length, MAPPED_PREFIX, 0, MAPPED_PREFIX.length);
    }

    /** An address as a GID: IPv4 takes its mapped form. */
    static byte[] gidBytes(InetAddress address) {
        byte[] bytes = address.getAddress();
        return bytes.length == GID_SIZE
                ? bytes
                : ByteBuffer.allocate(GID_SIZE).put(MAPPED_PREFIX).put(bytes).array();
    }
}
