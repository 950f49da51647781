package io.nettysmc.engine.stream;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.LongUnaryOperator;

/** Finds how far the stream has arrived with no gap, from the headers of the records that wait in the TCP socket. */
final class LookAhead {
    /** About what TCP's first window holds. No program can count on more being available. */
    private static final int LIMIT = 64 * 1024;

    private long offsetAtLastCall = -1;
    private long known;

    /**
     * Returns the stream offset at which the first gap begins, or an earlier one.
     *
     * @param offset of the application's next byte
     * @param from the offset up to which the bytes are known to be there
     * @param first where in the socket the first header lies
     * @param inMemory advances an offset past the bytes that did not come by TCP
     */
    long find(TcpSocket socket, long offset, long from, long first, LongUnaryOperator inMemory) throws IOException {
        // A program that asks after each read must not pay for a copy each time. One that waits for more gets it.
        boolean isReading = offset != offsetAtLastCall && known > from;
        offsetAtLastCall = offset;
        if (isReading || first >= LIMIT) {
            return Math.max(known, from);
        }
        int waiting = socket.available();
        byte[] bytes = new byte[Math.min(waiting, LIMIT)];
        int seen = socket.peek(bytes);
        known = from;
        for (long at = first; at + Records.HEADER_SIZE <= seen; ) {
            ByteBuffer header = ByteBuffer.wrap(bytes).slice((int) at, Records.HEADER_SIZE);
            long start = Records.offset(header);
            int length = Records.length(header);
            boolean isData = Records.type(header) == Records.DATA || Records.type(header) == Records.REPLAY;
            if (!isData || length <= 0 || start > known) {
                break;
            }
            at += Records.HEADER_SIZE;
            known = inMemory.applyAsLong(Math.max(known, start + Math.min(length, waiting - at)));
            at += length;
        }
        return known;
    }
}
