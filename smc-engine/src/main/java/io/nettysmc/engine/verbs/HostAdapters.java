package io.nettysmc.engine.verbs;

import io.nettysmc.engine.linux.Memory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The adapters that libibverbs finds. */
public final class HostAdapters implements Adapters {
    static final Path DEVICES = Path.of("/dev/infiniband");

    @Override
    public boolean arePresent() {
        return Files.isDirectory(DEVICES);
    }

    @Override
    public Ports listPorts() throws IOException {
        return PortScanner.scan();
    }

    @Override
    public Endpoint open(Port port, Object loop, Memory messages, MessageLayout layout) throws IOException {
        return new QueuePair(port, loop, messages, layout, QueuePair.INLINE_BYTES);
    }
}
