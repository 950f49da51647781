package io.nettysmc.engine.shm;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.ring.ReaderReports;

/** A segment's two reader blocks, as one end sees them. See {@link SegmentLayout}. */
record ReaderBlocks(Memory segment, int own, int peer) implements ReaderReports {
    @Override
    public void onRead(long offset) {
        segment.putLongRelease(own + SegmentLayout.READ_OFFSET, offset);
    }

    @Override
    public long peerReadOffset() {
        // The peer states its buffer's size last, once its read offset is valid.
        return peerReceiveBufferSize() != 0 ? segment.getLongAcquire(peer + SegmentLayout.READ_OFFSET) : UNKNOWN;
    }

    @Override
    public int peerReceiveBufferSize() {
        return (int) segment.getLongAcquire(peer + SegmentLayout.RECEIVE_BUFFER);
    }
}
