package io.nettysmc.engine.verbs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.nettysmc.engine.linux.Memory;
import java.io.IOException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The adapters that libibverbs finds. */
public final class HostAdapters implements Adapters {
    static final Path DEVICES = Path.of("/dev/infiniband");

    private static final Pattern CAPABILITIES = Pattern.compile("CapEff:\\s+(\\p{XDigit}+)");
    private static final int CAP_IPC_LOCK = 14;

    private final KeptPorts ports = new KeptPorts(PortScanner::scan);

    @Override
    public boolean arePresent() {
        return Files.isDirectory(DEVICES);
    }

    @Override
    public Ports listPorts() throws IOException {
        return ports.get(describeInterfaces(), System.nanoTime());
    }

    /** It leaves out those with only link-local addresses, which come and go with a host's containers. */
    private static List<Object> describeInterfaces() throws IOException {
        List<Object> all = new ArrayList<>();
        for (NetworkInterface each : Collections.list(NetworkInterface.getNetworkInterfaces())) {
            if (!each.inetAddresses().allMatch(InetAddress::isLinkLocalAddress)) {
                all.add(List.of(
                        each.getIndex(), each.getName(), each.getInterfaceAddresses(), each.isUp(), each.getMTU()));
            }
        }
        return all;
    }

    /** In a user namespace the capability lifts no limit, and so a registration is refused sooner than this says. */
    @Override
    public long lockableBytes() throws IOException {
        Matcher effective = CAPABILITIES.matcher(Files.readString(Path.of("/proc/self/status"), ISO_8859_1));
        boolean exempt = effective.find() && new BigInteger(effective.group(1), 16).testBit(CAP_IPC_LOCK);
        return exempt ? Long.MAX_VALUE : Verbs.memlockLimit();
    }

    @Override
    public Endpoint open(Port port, Object loop, Memory messages, MessageLayout layout) throws IOException {
        return new QueuePair(port, loop, messages, layout, QueuePair.INLINE_BYTES);
    }
}
