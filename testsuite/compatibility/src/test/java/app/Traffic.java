package app;

import io.netty.channel.Channel;
import io.nettysmc.channel.SmcChannelSnapshot;
import io.nettysmc.channel.SmcSocketChannel;

/** Reports by which path a channel's bytes have travelled. */
public final class Traffic {
    /**
     * What a large transfer that starts on a fabric is sure to send by it. That is no more than a ring, since a writer
     * makes a detour by TCP if a busy host holds its reader up.
     */
    public static final int LEAST_BY_FABRIC = 128 << 10;

    private Traffic() {}

    static long fabricRead(SmcChannelSnapshot snapshot) {
        return snapshot.bytesRead() - snapshot.tcpBytesRead();
    }

    static long fabricWritten(SmcChannelSnapshot snapshot) {
        return snapshot.bytesWritten() - snapshot.tcpBytesWritten();
    }

    /** Fails for a channel of another transport, which is how a framework would silently stay on TCP. */
    static String of(Channel channel) {
        SmcChannelSnapshot now = ((SmcSocketChannel) channel).snapshot();
        return String.join(
                "\n",
                "path=" + now.dataPath(),
                "fallback=" + now.fallback(),
                "movedBothWays=" + (fabricRead(now) > 0 && fabricWritten(now) > 0),
                "tcpRead=" + now.tcpBytesRead(),
                "fabricRead=" + fabricRead(now),
                "fabricWritten=" + fabricWritten(now));
    }
}
