package io.nettysmc.engine.shm;

import io.nettysmc.engine.linux.Memory;

/**
 * The layout of one connection's shared file. Each end has a block that it alone writes, but for two words.
 * Groups lie 128 bytes apart, since processors fetch cache lines in pairs.
 *
 * <pre>
 *    0  client's block                  in a block:    0  producer cursor, with the CDC flags in its top 16 bits
 *  256  server's block                                 8  consumer cursor
 *  512  client's reader block                         16  base
 *  768  server's reader block                         24  origin
 *                                                     32  number of flushes
 * 4096  client's RMB                                 128  attention
 *   ..  server's RMB                                 136  handover
 *                                                    144  ring end
 *
 *                                       in a reader block:  0  SO_RCVBUF     128  read offset
 * </pre>
 *
 * A block's first five words are the end's latest CDC, which changes with every message. The byte with the count
 * {@code n} lies at {@code n - origin}, modulo the RMB's size; a writer moves the origin only while the RMB is empty.
 *
 * <p><b>Attention</b> changes rarely, so the peer can read it after every message from its own cache: a new count asks
 * for one signal through the link, and {@link #GONE} says that the CDC has a final flag. <b>Handover</b> is 0, then
 * either one more than the number of plain bytes that this end sent by TCP, or {@link #CANCELLED} if the peer left
 * first. <b>Ring end</b> is 0 until the peer has gone, and then one more than the last producer cursor that counts.
 *
 * <p>A <b>reader block</b> tells the writer what TCP's kernel would know. The read offset changes with every read, and
 * the peer looks at it only when it suspects a stall or a death. The block is zero until its end has mapped the file.
 */
final class SegmentLayout {
    static final int PRODUCER = 0;
    static final int CONSUMER = 8;
    static final int BASE = 16;
    static final int ORIGIN = 24;
    static final int FLUSHES = 32;
    static final int ATTENTION = 128;
    static final int HANDOVER = 136;
    static final int RING_END = 144;

    static final int RECEIVE_BUFFER = 512;
    static final int READ_OFFSET = 640;

    static final int FLAGS_SHIFT = 48;
    static final long GONE = -1;
    static final long CANCELLED = -1;

    private static final int BLOCK_SIZE = 256;
    private static final int HEADER_SIZE = 4096;

    private final int clientRmbSize;
    private final int serverRmbSize;

    SegmentLayout(int clientRmbSize, int serverRmbSize) {
        this.clientRmbSize = clientRmbSize;
        this.serverRmbSize = serverRmbSize;
    }

    /** What counts against the budget. */
    int ringBytes() {
        return clientRmbSize + serverRmbSize;
    }

    int size() {
        return HEADER_SIZE + ringBytes();
    }

    static int block(boolean client) {
        return client ? 0 : BLOCK_SIZE;
    }

    Memory rmb(Memory segment, boolean client) {
        return client
                ? segment.slice(HEADER_SIZE, clientRmbSize)
                : segment.slice(HEADER_SIZE + clientRmbSize, serverRmbSize);
    }
}
