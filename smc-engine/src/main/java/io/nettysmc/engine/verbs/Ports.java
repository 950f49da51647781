package io.nettysmc.engine.verbs;

import io.nettysmc.engine.settings.PortSelector;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The host's RoCE v2 ports at one moment. Immutable, so any thread may share it. */
public final class Ports {
    // struct ibv_gid_entry
    private static final int ENTRY_SIZE = 32;
    private static final int GID_SIZE = 16;
    private static final int GID_INDEX = 16;
    private static final int PORT_NUMBER = 20;
    private static final int GID_TYPE = 24;
    private static final int INTERFACE_INDEX = 28;

    /** The most that the kernel returns in one call. */
    private static final int MAX_ENTRIES = 0xFFFF / ENTRY_SIZE;

    private static final byte[] MAPPED_PREFIX = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1, -1};
    private static final int TYPE_ROCE_V2 = 2;
    private static final int STATE_ACTIVE = 4;

    private static final int TRANSPORT_INFINIBAND_OR_ROCE = 0;
    private static final int TRANSPORT_IWARP = 1;
    private static final int LINK_LAYER_ETHERNET = 2;

    private final List<Port> ports;

    /** A sentence for each device that has no port here. */
    private final List<String> obstacles;

    public Ports(List<Port> ports, List<String> obstacles) {
        this.ports = List.copyOf(ports);
        this.obstacles = List.copyOf(obstacles);
    }

    /**
     * Asks every device, which takes milliseconds each, so callers should keep the result for a while. A device that
     * fails is left out, and its failure is thrown only if no port is found at all.
     */
    public static Ports scan() throws IOException {
        Verbs.ensureAvailability();
        ByteBuffer entries = ByteBuffer.allocateDirect(MAX_ENTRIES * ENTRY_SIZE).order(ByteOrder.nativeOrder());
        List<Port> ports = new ArrayList<>();
        List<String> obstacles = new ArrayList<>();
        IOException failure = null;
        try (DeviceList devices = new DeviceList()) {
            for (String device : devices.names()) {
                try {
                    String obstacle = scanDevice(device, devices.transportOf(device), entries, ports);
                    if (obstacle != null) {
                        obstacles.add(device + ' ' + obstacle + '.');
                    }
                } catch (IOException e) {
                    failure = e;
                }
            }
        }
        if (ports.isEmpty() && failure != null) {
            throw failure;
        }
        return new Ports(ports, obstacles);
    }

    /** Adds the device's ports, or returns why it has none that can serve. */
    private static @Nullable String scanDevice(String device, int transport, ByteBuffer entries, List<Port> ports)
            throws IOException {
        if (transport == TRANSPORT_IWARP) {
            return "runs iWARP, which is not supported. If it can run RoCE v2, as an Intel E810 can, switch it to that";
        }
        if (transport != TRANSPORT_INFINIBAND_OR_ROCE) {
            return "has no reliable connected queue pairs, as EFA has none, and so cannot be used";
        }
        try (SharedDevice shared = SharedDevice.acquire(device)) {
            long context = shared.device.pointer();
            boolean addressed = false;
            int count = Native.queryGidTable(context, entries);
            for (int at = 0; at < count * ENTRY_SIZE; at += ENTRY_SIZE) {
                Port port = entries.getInt(at + GID_TYPE) == TYPE_ROCE_V2 ? read(device, context, entries, at) : null;
                if (port != null) {
                    ports.add(port);
                    addressed |= !port.gid().isLinkLocalAddress();
                }
            }
            if (addressed) {
                return null;
            }
            return Native.queryPort(context, 1)[2] == LINK_LAYER_ETHERNET
                    ? "has no RoCE v2 address in this network namespace, link-local ones aside. Give its interface one"
                    : "is on InfiniBand, which is not supported. If its port can run Ethernet, switch it to that";
        }
    }

    /** Null unless the GID is an address of an interface in this network namespace. */
    private static @Nullable Port read(String device, long context, ByteBuffer entries, int at) throws IOException {
        NetworkInterface owner = NetworkInterface.getByIndex(entries.getInt(at + INTERFACE_INDEX));
        if (owner == null) {
            return null;
        }
        byte[] raw = new byte[GID_SIZE];
        entries.get(at, raw);
        InetAddress gid = InetAddress.getByAddress(raw);
        for (InterfaceAddress address : owner.getInterfaceAddresses()) {
            if (gid.equals(address.getAddress())) {
                int number = entries.getInt(at + PORT_NUMBER);
                int[] stateAndMtu = Native.queryPort(context, number);
                return new Port(
                        device,
                        number,
                        entries.getInt(at + GID_INDEX),
                        gid,
                        address.getNetworkPrefixLength(),
                        macOf(owner),
                        owner.getName(),
                        stateAndMtu[1],
                        stateAndMtu[0] == STATE_ACTIVE);
            }
        }
        return null;
    }

    private static long macOf(NetworkInterface owner) throws IOException {
        long mac = 0;
        for (byte part : Objects.requireNonNullElse(owner.getHardwareAddress(), new byte[0])) {
            mac = mac << 8 | (part & 0xFF);
        }
        return mac;
    }

    /** Every address of every port, active or not. */
    public List<Port> all() {
        return ports;
    }

    /** Why no port can serve, with the cure, or null if one can. */
    public @Nullable String obstacle() {
        return ports.stream().allMatch(port -> port.gid().isLinkLocalAddress())
                ? ("No RDMA device can be used. " + String.join(" ", obstacles)).strip()
                : null;
    }

    /** The port that has this local address, an active one if possible, or null. */
    public @Nullable Port forAddress(InetAddress local) {
        byte[] wanted = gidBytes(local);
        return ports.stream()
                .filter(port -> Arrays.equals(gidBytes(port.gid()), wanted))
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
                        .thenComparing(port -> Arrays.equals(gidBytes(port.gid()), wanted))
                        .thenComparing(port -> !port.gid().isLinkLocalAddress())
                        .thenComparing(port -> isMapped(gidBytes(port.gid())) == isMapped(wanted)))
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
                .filter(port -> !port.gid().isLinkLocalAddress())
                .filter(port -> isMapped(gidBytes(port.gid())) == isMapped(gidBytes(taken.gid())))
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
