package io.nettysmc.engine.stream;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * The peer's {@link UnreadBytes}, which this end must send again. A peer can return no more than it was sent, and they
 * count against its share of memory.
 */
final class ReturnedBytes {
    final Memory memory;

    private final Runnable refund;
    private final long end;
    private long next;

    /** Makes room for the stream from {@code start}, which the peer has stated, to the application's next byte. */
    ReturnedBytes(long start, long end, ReturnToPlain.Listener accountant) throws IOException {
        if (start < 0 || start >= end || end - start > UnreadBytes.MAX_SIZE) {
            throw Refusal.violation("it returns bytes that it was not sent, or too many");
        }
        this.next = start;
        this.end = end;
        try (Rollback rollback = new Rollback()) {
            refund = rollback.hold(accountant.takeMemory((int) (end - start)), Runnable::run);
            memory = Memory.allocate((int) (end - start));
            rollback.commit();
        }
    }

    void add(ByteBuffer record) throws Refusal {
        int length = Records.length(record);
        if (Records.offset(record) != next || length > end - next) {
            throw Refusal.violation("the bytes that it returns are out of order");
        }
        memory.buffer().put(memory.size() - (int) (end - next), record, Records.HEADER_SIZE, length);
        next += length;
    }

    boolean isComplete() {
        return next == end;
    }

    void release() {
        memory.unmap();
        refund.run();
    }
}
