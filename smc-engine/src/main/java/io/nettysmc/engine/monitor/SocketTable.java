package io.nettysmc.engine.monitor;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** The kernel's lists of this network namespace's IP sockets. */
final class SocketTable {
    private static final String LISTEN = "0A";
    private static final int WORD_DIGITS = 8;

    /** Its inode is 0 if no process holds it. The addresses are as the kernel writes them. */
    record Row(String localText, String remoteText, boolean listening, long inode) {
        InetSocketAddress local() {
            return parse(localText);
        }

        InetSocketAddress remote() {
            return parse(remoteText);
        }
    }

    private SocketTable() {}

    /** The sockets of {@code tcp} or {@code udp}, of both families. */
    static List<Row> read(String protocol) {
        return Stream.of(protocol, protocol + '6')
                .flatMap(name ->
                        Processes.read(Processes.SELF, "net/" + name).lines().skip(1))
                .map(line -> line.strip().split(" +", -1))
                .map(cells -> new Row(cells[1], cells[2], cells[3].equals(LISTEN), Long.parseLong(cells[9])))
                .toList();
    }

    /** An address is written as 32-bit words in the host's order. A mapped one comes out as IPv4. */
    private static InetSocketAddress parse(String text) {
        int colon = text.indexOf(':');
        ByteBuffer address = ByteBuffer.allocate(colon / 2).order(ByteOrder.nativeOrder());
        for (int at = 0; at < colon; at += WORD_DIGITS) {
            address.putInt(HexFormat.fromHexDigits(text, at, at + WORD_DIGITS));
        }
        try {
            return new InetSocketAddress(
                    InetAddress.getByAddress(address.array()), HexFormat.fromHexDigits(text, colon + 1, text.length()));
        } catch (UnknownHostException e) {
            throw new IllegalStateException("The kernel lists the address " + text, e);
        }
    }
}
