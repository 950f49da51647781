package io.nettysmc.engine.linux;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * What a server needs from the headers of a SYN.
 *
 * @param hopLimit the TTL or hop limit with which it arrived
 * @param timestamp the sender's TCP timestamp, or null if it had none
 */
public record SynPacket(int hopLimit, @Nullable Integer timestamp) {
    /** The longest IPv4 header and the longest TCP header, and room for the fields of an option at their end. */
    static final int MAX_SIZE = 60 + 60 + 10;

    private static final int IPV4_TTL_AT = 8;
    private static final int IPV6_NEXT_HEADER_AT = 6;
    private static final int IPV6_HOP_LIMIT_AT = 7;
    private static final int IPV6_HEADER = 40;
    private static final int TCP_DATA_OFFSET_AT = 12;
    private static final int TCP_HEADER = 20;
    private static final int OPTION_END = 0;
    private static final int OPTION_PADDING = 1;
    private static final int OPTION_TIMESTAMPS = 8;

    /** Reads an IP header and a TCP header, padded with zeros to {@link #MAX_SIZE}. Returns null for anything else. */
    static @Nullable SynPacket parse(ByteBuffer headers) {
        headers.order(ByteOrder.BIG_ENDIAN);
        int version = byteAt(headers, 0) >> 4;
        if (version == 4) {
            return new SynPacket(byteAt(headers, IPV4_TTL_AT), timestamp(headers, 4 * (byteAt(headers, 0) & 0xF)));
        }
        return version == 6 && byteAt(headers, IPV6_NEXT_HEADER_AT) == SocketOptions.IPPROTO_TCP
                ? new SynPacket(byteAt(headers, IPV6_HOP_LIMIT_AT), timestamp(headers, IPV6_HEADER))
                : null;
    }

    private static @Nullable Integer timestamp(ByteBuffer headers, int tcp) {
        int end = tcp + 4 * (byteAt(headers, tcp + TCP_DATA_OFFSET_AT) >> 4);
        int at = tcp + TCP_HEADER;
        while (at < end && byteAt(headers, at) != OPTION_END) {
            if (byteAt(headers, at) == OPTION_TIMESTAMPS) {
                return headers.getInt(at + 2);
            }
            at += byteAt(headers, at) == OPTION_PADDING ? 1 : Math.max(2, byteAt(headers, at + 1));
        }
        return null;
    }

    private static int byteAt(ByteBuffer headers, int index) {
        return Byte.toUnsignedInt(headers.get(index));
    }
}
