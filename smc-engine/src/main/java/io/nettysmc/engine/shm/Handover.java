package io.nettysmc.engine.shm;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.stream.InputBoundary;
import io.nettysmc.engine.stream.TcpSocket;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The boundary on shared memory. Before its first record, the writer states in the handover word how many plain bytes
 * it has sent. So bytes that were in the socket before that word was found empty are plain.
 */
final class Handover implements InputBoundary {
    private final int at;
    /** Null once the word is final. */
    private @Nullable Memory segment;

    private long word;

    Handover(Memory segment, int peerBlock) {
        this.segment = segment;
        this.at = peerBlock + SegmentLayout.HANDOVER;
    }

    /** The writer's side. Returns false if the peer has left, and will take all further bytes for plain. */
    static boolean state(Memory segment, int ownBlock, long plainBytes) {
        return segment.compareAndExchangeLong(ownBlock + SegmentLayout.HANDOVER, 0, plainBytes + 1) == 0;
    }

    /** Makes the word final before the segment is unmapped: the peer has either stated its count, or never will. */
    void settle() {
        if (segment != null) {
            long found = segment.compareAndExchangeLong(at, 0, SegmentLayout.CANCELLED);
            word = found == 0 ? SegmentLayout.CANCELLED : found;
            segment = null;
        }
    }

    @Override
    public long plainBytes(TcpSocket socket, long offset, boolean ended) throws IOException {
        if (segment != null) {
            int waiting = socket.available();
            word = segment.getLongVolatile(at);
            if (word == 0) {
                return ended ? Long.MAX_VALUE : waiting;
            }
            segment = null;
        }
        if (word == SegmentLayout.CANCELLED || word <= offset) {
            throw Refusal.violation("its handover lies before bytes that it has sent");
        }
        return word - 1 == offset ? REACHED : word - 1 - offset;
    }

    @Override
    public long offset() {
        return word > 0 ? word - 1 : UNKNOWN;
    }

    @Override
    public boolean isVoid() {
        return word == SegmentLayout.CANCELLED;
    }
}
