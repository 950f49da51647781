package io.nettysmc.agent.emulation;

import io.nettysmc.engine.linux.AddressSpace;
import io.nettysmc.engine.linux.Pipe;
import io.nettysmc.engine.shared.SharedStream;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Stands in for splice between one adopted socket and pipes, by copying. */
public final class SpliceBuffer {
    private static final int SIZE = 64 * 1024;

    private final ByteBuffer incoming = ByteBuffer.allocateDirect(SIZE);

    /** Bytes that have left their pipe and that the socket has yet to take. The caller still counts them as unsent. */
    private final ByteBuffer outgoing = ByteBuffer.allocateDirect(SIZE).limit(0);

    SpliceBuffer() {}

    /** Returns as {@link SharedStream#read} does. */
    public synchronized int read(SharedStream socket, Pipe pipe, long length) throws IOException {
        long address = AddressSpace.addressOf(incoming);
        int count = socket.read(address, (int) Math.min(length, Math.min(SIZE, pipe.room())), true);
        if (count > 0 && pipe.write(address, count) != count) {
            throw new IOException("A pipe took fewer bytes than it had room for");
        }
        return count;
    }

    public synchronized int write(SharedStream socket, Pipe pipe, long length) throws IOException {
        if (!outgoing.hasRemaining()) {
            outgoing.limit(0);
            outgoing.limit(pipe.read(AddressSpace.addressOf(outgoing), (int) Math.min(length, SIZE)));
        }
        int count = (int)
                socket.write(AddressSpace.addressOf(outgoing), (int) Math.min(length, outgoing.remaining()), false);
        outgoing.position(outgoing.position() + Math.max(0, count));
        return count;
    }
}
