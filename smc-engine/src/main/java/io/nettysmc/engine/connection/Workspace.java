package io.nettysmc.engine.connection;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.status.Counters;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What the connections of one loop share: buffers that are used only within a call, and the list of those closing. */
public final class Workspace {
    private static final int SCRATCH_SIZE = 16 * 1024;

    final Loop loop;
    final Counters counters;
    /** Record headers, control messages, and bytes that are dropped. */
    final ByteBuf scratch = Unpooled.wrappedBuffer(ByteBuffer.allocateDirect(SCRATCH_SIZE));

    /** Room for one byte, to find out whether there is one. */
    final ByteBuf probe = Unpooled.wrappedBuffer(ByteBuffer.allocateDirect(1));

    final Gather single = new Gather();
    final Gather nothing = new Gather();
    final Set<Closer> closing = new HashSet<>();

    private final Gather gather = new Gather();

    public Workspace(Loop loop) {
        this.loop = loop;
        this.counters = loop.counters();
    }

    /** For the caller of {@link Connection#write}, who clears it before any handler runs. */
    public Gather gather() {
        return gather;
    }

    /** Whether closed connections still have something to deliver. */
    public boolean isDraining() {
        return !closing.isEmpty();
    }

    /** Tells closing connections that the loop is ending, so that they wait only for what must be delivered. */
    public void hurry() {
        closing.forEach(Closer::hurry);
    }

    /** Ends the connections that are still closing, and frees the buffers. */
    public void close() {
        List.copyOf(closing).forEach(Closer::giveUp);
        gather.release();
        single.release();
        nothing.release();
    }
}
