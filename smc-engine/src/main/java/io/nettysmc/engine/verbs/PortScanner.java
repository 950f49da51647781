package io.nettysmc.engine.verbs;

import static io.nettysmc.engine.wire.InfiniBandAddress.FULL_MEMBER;

import io.nettysmc.engine.settings.Prefix;
import io.nettysmc.engine.wire.InfiniBandAddress;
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

/** Finds the RoCE v2 and InfiniBand ports of the host's devices. Any thread. */
public final class PortScanner {
    // struct ibv_gid_entry
    private static final int ENTRY_SIZE = 32;
    private static final int GID_INDEX = 16;
    private static final int PORT_NUMBER = 20;
    private static final int GID_TYPE = 24;
    private static final int INTERFACE_INDEX = 28;

    /** The most that the kernel returns in one call. */
    private static final int MAX_ENTRIES = 0xFFFF / ENTRY_SIZE;

    private static final int TYPE_INFINIBAND = 0;
    private static final int TYPE_ROCE_V2 = 2;

    private static final int TRANSPORT_INFINIBAND_OR_ROCE = 0;
    private static final int TRANSPORT_IWARP = 1;

    /** What {@link Native#queryPort} tells. */
    private record Attributes(boolean isActive, int mtuCode, boolean isEthernet, int lid, boolean needsGlobalHeader) {
        private static final int STATE_ACTIVE = 4;
        private static final int LINK_LAYER_ETHERNET = 2;
        private static final int GRH_REQUIRED = 1;

        static Attributes of(Device device, int number) throws IOException {
            int[] values = Native.queryPort(device.pointer, number);
            return new Attributes(
                    values[0] == STATE_ACTIVE,
                    values[1],
                    values[2] == LINK_LAYER_ETHERNET,
                    values[3],
                    (values[4] & GRH_REQUIRED) != 0);
        }
    }

    /** An entry of a device's GID table, of whose port {@code attributes} tells. */
    private record Gid(Device device, int number, int index, InetAddress value, Attributes attributes) {
        static Gid read(Device device, ByteBuffer entry) throws IOException {
            byte[] raw = new byte[Ports.GID_SIZE];
            entry.get(0, raw);
            int number = entry.getInt(PORT_NUMBER);
            return new Gid(
                    device,
                    number,
                    entry.getInt(GID_INDEX),
                    InetAddress.getByAddress(raw),
                    Attributes.of(device, number));
        }

        Port at(NetworkInterface owner, InterfaceAddress address, int pkeyIndex, long mac) throws IOException {
            // The interface's scope is dropped, so that the address is printed and compared as any other.
            InetAddress bare = InetAddress.getByAddress(address.getAddress().getAddress());
            Prefix subnet = new Prefix(bare, address.getNetworkPrefixLength());
            return new Port(
                    device.name,
                    number,
                    index,
                    pkeyIndex,
                    value,
                    mac,
                    owner.getName(),
                    subnet,
                    attributes.mtuCode,
                    attributes.isActive);
        }
    }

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
            List<Port> found = new ArrayList<>();
            int count = Native.queryGidTable(open.pointer, entries);
            for (int i = 0; i < count; i++) {
                addPorts(open, entries.slice(i * ENTRY_SIZE, ENTRY_SIZE).order(entries.order()), found);
            }
            ports.addAll(found);
            if (found.stream().anyMatch(port -> !port.address().isLinkLocalAddress())) {
                return null;
            }
            return Attributes.of(open, 1).isEthernet
                    ? "has no RoCE v2 address in this network namespace, link-local ones aside. Give its interface one"
                    : "is on InfiniBand, and no IPoIB interface in this network namespace has an address and one of its"
                            + " partitions. Load ib_ipoib, and give the interface an address";
        }
    }

    private static void addPorts(Device device, ByteBuffer entry, List<Port> ports) throws IOException {
        if (entry.getInt(GID_TYPE) == TYPE_INFINIBAND) {
            addInfiniBand(Gid.read(device, entry), ports);
        } else if (entry.getInt(GID_TYPE) == TYPE_ROCE_V2) {
            NetworkInterface owner = NetworkInterface.getByIndex(entry.getInt(INTERFACE_INDEX));
            if (owner != null) {
                addRoce(Gid.read(device, entry), owner, ports);
            }
        }
    }

    /** The GID serves if it is an address of its interface, which is in this network namespace. */
    private static void addRoce(Gid gid, NetworkInterface owner, List<Port> ports) throws IOException {
        for (InterfaceAddress address : owner.getInterfaceAddresses()) {
            if (gid.value.equals(address.getAddress())) {
                ports.add(gid.at(owner, address, 0, macOf(owner)));
            }
        }
    }

    /** The GID serves every address of the port's interfaces, of which each partition has its own. */
    private static void addInfiniBand(Gid gid, List<Port> ports) throws IOException {
        for (Ipoib ipoib : Ipoib.of(gid.value)) {
            // The table may have the partition twice, and a full member reaches more peers than a limited one.
            for (int pkey : new int[] {ipoib.pkey() | FULL_MEMBER, ipoib.pkey() & ~FULL_MEMBER}) {
                int index = Native.pkeyIndex(gid.device.pointer, gid.number, pkey);
                if (index >= 0) {
                    long mac =
                            new InfiniBandAddress(gid.attributes.lid, pkey, gid.attributes.needsGlobalHeader).toMac();
                    for (InterfaceAddress address : ipoib.owner().getInterfaceAddresses()) {
                        ports.add(gid.at(ipoib.owner(), address, index, mac));
                    }
                    break;
                }
            }
        }
    }

    private static long macOf(NetworkInterface owner) throws IOException {
        long mac = 0;
        for (byte part : Objects.requireNonNullElse(owner.getHardwareAddress(), new byte[0])) {
            mac = mac << 8 | (part & 0xFF);
        }
        return mac;
    }
}
