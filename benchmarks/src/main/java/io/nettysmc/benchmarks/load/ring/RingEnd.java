package io.nettysmc.benchmarks.load.ring;

import io.nettysmc.benchmarks.load.Messages;
import io.nettysmc.benchmarks.load.RingShape;
import io.nettysmc.benchmarks.load.Scenario;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** What the ring's client and server have in common. */
abstract class RingEnd {
    private static final int CACHE_LINE = 64;

    final ExecutorService thread = Executors.newSingleThreadExecutor();
    final Pipe toServer;
    final Pipe toClient;
    final ByteBuffer received;
    final int size;
    final boolean streaming;

    RingEnd(Path file, RingShape shape, Scenario scenario) throws IOException {
        size = scenario.size();
        streaming = scenario.pattern() == Scenario.Pattern.STREAM;
        toServer = Pipe.map(file, 0, shape, size);
        toClient = Pipe.map(file, 1, shape, size);
        received = direct(Messages.ordinary(size));
    }

    static ByteBuffer direct(byte[] bytes) {
        return ByteBuffer.allocateDirect(bytes.length + 2 * CACHE_LINE)
                .alignedSlice(CACHE_LINE)
                .put(0, bytes);
    }
}
