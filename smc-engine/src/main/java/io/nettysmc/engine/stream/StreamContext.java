package io.nettysmc.engine.stream;

import io.nettysmc.engine.linux.AddressSpace;
import io.nettysmc.engine.linux.Gather;
import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.status.Counters;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the connections of one loop share: buffers that are used only within a call, and the list of those closing. */
public final class StreamContext {
    public static final int SCRATCH_SIZE = 16 * 1024;

    private static final int FILE_CHUNK = 64 * 1024;

    final Loop loop;
    final Counters counters;

    /** The most that this end puts into one record. */
    final int maxPayload;

    /** Record headers, control messages, and bytes that are dropped. It is big-endian, as records are. */
    final ByteBuffer scratch;

    final long scratchAddress;

    /** The bytes of one write. A control message passes it with a limit of 0, whatever it holds. */
    final Gather gather = new Gather();

    final Set<Closer> closing = new HashSet<>();

    private @Nullable Memory fileChunk;

    /** {@code scratch} is a direct buffer of {@link #SCRATCH_SIZE} bytes. */
    public StreamContext(Loop loop, ByteBuffer scratch) {
        this(loop, scratch, Records.MAX_PAYLOAD);
    }

    public StreamContext(Loop loop, ByteBuffer scratch, int maxPayload) {
        this.scratch = scratch.duplicate();
        this.scratchAddress = AddressSpace.addressOf(scratch);
        this.maxPayload = maxPayload;
        this.loop = loop;
        this.counters = loop.counters();
    }

    /** Where a file's bytes wait on their way to a ring or a record, within one write. */
    Memory fileChunk() throws IOException {
        if (fileChunk == null) {
            fileChunk = Memory.allocate(FILE_CHUNK);
        }
        return fileChunk;
    }

    /** Whether closed connections still have something to deliver. */
    public boolean isDraining() {
        return !closing.isEmpty();
    }

    /** Tells closing connections that the loop is ending, so that they wait only for what must be delivered. */
    public void shortenLingering() {
        closing.forEach(Closer::shortenLingering);
    }

    /** Ends the connections that are still closing, and frees the buffers. */
    public void close() {
        try {
            List.copyOf(closing).forEach(Closer::closeNow);
        } finally {
            gather.release();
            if (fileChunk != null) {
                fileChunk.unmap();
                fileChunk = null;
            }
        }
    }
}
