package io.nettysmc.benchmarks.load.ring;

import io.nettysmc.benchmarks.load.Messages;
import io.nettysmc.benchmarks.load.Scenario;
import java.nio.ByteBuffer;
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

    RingEnd(Pipe toServer, Pipe toClient, Scenario scenario) {
        this.toServer = toServer;
        this.toClient = toClient;
        size = scenario.size();
        streaming = scenario.pattern() == Scenario.Pattern.STREAM;
        received = direct(Messages.ordinary(size));
    }

    static ByteBuffer direct(byte[] bytes) {
        return ByteBuffer.allocateDirect(bytes.length + 2 * CACHE_LINE)
                .alignedSlice(CACHE_LINE)
                .put(0, bytes);
    }
}
