package io.nettysmc.engine.verbs;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds the RoCE v2 ports of the host's devices. Any thread. */
public final class PortScanner {
    // struct ibv_gid_entry
    private static final int ENTRY_SIZE = 32;
    private static final int GID_INDEX = 16;
    private static final int PORT_NUMBER = 20;
    private static final int GID_TYPE = 24;
    private static final int INTERFACE_INDEX = 28;

    /** The most that the kernel returns in one call. */
    private static final int MAX_ENTRIES = 0xFFFF / ENTRY_SIZE;

    private static final int TYPE_ROCE_V2 = 2;
    private static final int STATE_ACTIVE = 4;

    private static final int TRANSPORT_INFINIBAND_OR_ROCE = 0;
    private static final int TRANSPORT_IWARP = 1;
    private static final int LINK_LAYER_ETHERNET = 2;

    private PortScanner() {}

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
        try (Device open = Device.acquire(device)) {
            long context = open.pointer;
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
        byte[] raw = new byte[Ports.GID_SIZE];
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
}
