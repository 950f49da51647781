package io.nettysmc.engine.stream;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** What the application had not read when its end began a {@link ReturnToPlain}, on its way back to the peer. */
final class UnreadBytes {
    /** More than a ring and the two kernels hold, at their default limits. */
    static final int MAX_SIZE = 64 * 1024 * 1024;

    /** The stream offset of the first byte. */
    final long start;

    private final Receiver receiver;

    /** Only the pages that are used cost memory. */
    private final Memory memory = Memory.allocate(MAX_SIZE);

    private int size;
    private int sent;

    UnreadBytes(Receiver receiver) throws IOException {
        this.receiver = receiver;
        this.start = receiver.offset();
    }

    boolean isEmpty() {
        return size == 0;
    }

    /** Takes what has arrived, and returns whether the stream has ended there. */
    boolean gather(StreamContext context) throws IOException {
        int count;
        while ((count = receiver.read(memory.address() + size, MAX_SIZE - size, context)) > 0) {
            size += count;
            if (size == MAX_SIZE) {
                throw new Refusal(
                        Reason.MEMORY_BUDGET,
                        "The peer has sent 64 MiB that are unread. Read them before the descriptor is passed.");
            }
        }
        return count < 0;
    }

    /** Ends the gathering at the peer's offset {@code end}, and takes the receiver back to the start. */
    void endAt(long end) throws Refusal {
        if (end != start + size) {
            throw new Refusal(Reason.PEER_DECLINED, "The peer stopped at another place than its bytes reach.");
        }
        receiver.rewind(start);
    }

    /** The next record of type {@link Records#UNREAD}, or null if all have been taken. */
    byte @Nullable [] takeRecord() {
        int length = Math.min(size - sent, Records.MAX_UNREAD_PAYLOAD);
        if (length == 0) {
            return null;
        }
        ByteBuffer record = ByteBuffer.allocate(Records.HEADER_SIZE + length);
        Records.writeHeader(record, Records.UNREAD, length, start + sent);
        record.put(Records.HEADER_SIZE, memory.buffer(), sent, length);
        sent += length;
        return record.array();
    }

    void release() {
        memory.unmap();
    }
}
