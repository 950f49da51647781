package io.nettysmc.engine.verbs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.nettysmc.engine.linux.Memory;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The adapters that libibverbs finds. */
public final class HostAdapters implements Adapters {
    static final Path DEVICES = Path.of("/dev/infiniband");

    private static final Pattern CAPABILITIES = Pattern.compile("CapEff:\\s+(\\p{XDigit}+)");
    private static final int CAP_IPC_LOCK = 14;

    @Override
    public boolean arePresent() {
        return Files.isDirectory(DEVICES);
    }

    @Override
    public Ports listPorts() throws IOException {
        return PortScanner.scan();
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
