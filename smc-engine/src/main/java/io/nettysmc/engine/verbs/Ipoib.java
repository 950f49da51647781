package io.nettysmc.engine.verbs;

import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;

/**
 * An interface of IP over InfiniBand. The GID table does not name it, as it does a RoCE port's interface. So it is
 * matched to its port by its hardware addresses, which a bond of such interfaces has too.
 *
 * @param pkey its partition, with the bit of a full member whether the port is one or not
 */
record Ipoib(NetworkInterface owner, int pkey) {
    /** Four bytes for a queue pair, and then a GID. The JDK gives only the first six, so sysfs is asked. */
    private static final int ADDRESS_SIZE = 20;

    private static final int GUID_IN_ADDRESS = 12;
    private static final int PKEY_IN_BROADCAST = 8;

    /** Those of a port. Only the GUID in its GID counts: an interface may not have heard of a new subnet prefix. */
    static List<Ipoib> of(InetAddress gid) throws IOException {
        long guid = ByteBuffer.wrap(Ports.gidBytes(gid)).getLong(Long.BYTES);
        List<Ipoib> found = new ArrayList<>();
        for (NetworkInterface owner : Collections.list(NetworkInterface.getNetworkInterfaces())) {
            ByteBuffer address = read(owner, "address");
            ByteBuffer broadcast = read(owner, "broadcast");
            if (address.capacity() == ADDRESS_SIZE
                    && broadcast.capacity() == ADDRESS_SIZE
                    && address.getLong(GUID_IN_ADDRESS) == guid) {
                found.add(new Ipoib(owner, broadcast.getChar(PKEY_IN_BROADCAST)));
            }
        }
        return found;
    }

    /** Empty if the interface has just gone, or if sysfs shows another namespace. */
    private static ByteBuffer read(NetworkInterface owner, String attribute) {
        try {
            String text = Files.readString(Path.of("/sys/class/net", owner.getName(), attribute));
            return ByteBuffer.wrap(HexFormat.ofDelimiter(":").parseHex(text.strip()));
        } catch (IOException e) {
            return ByteBuffer.allocate(0);
        }
    }
}
