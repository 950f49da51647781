package io.nettysmc.engine.linux;

import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * What the kernel has counted on a TCP socket, in bytes.
 *
 * @param sent with retransmissions
 * @param acknowledged with one for a client's SYN
 */
public record TcpInfo(boolean established, long sent, long acknowledged, long received) {
    private static final int TCP_INFO = 11;
    private static final int TCP_ESTABLISHED = 1;

    // The fields of struct tcp_info, as of Linux 4.19.
    private static final int STATE_AT = 0;
    private static final int ACKNOWLEDGED_AT = 120;
    private static final int RECEIVED_AT = 128;
    private static final int SENT_AT = 200;
    private static final int SIZE = 208;

    public static TcpInfo of(int fd) throws IOException {
        ByteBuffer info = SocketOptions.get(fd, SocketOptions.IPPROTO_TCP, TCP_INFO, SIZE);
        return new TcpInfo(
                info.get(STATE_AT) == TCP_ESTABLISHED,
                info.getLong(SENT_AT),
                info.getLong(ACKNOWLEDGED_AT),
                info.getLong(RECEIVED_AT));
    }

    /** Whether these could be the counts of one connection's other end, taken after {@code earlier}. */
    public boolean canFollow(TcpInfo earlier) {
        return earlier.received <= sent && earlier.acknowledged <= received + 1;
    }
}
