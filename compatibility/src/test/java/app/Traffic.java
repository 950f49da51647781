package app;

import io.netty.channel.Channel;
import io.nettysmc.channel.SmcChannelSnapshot;
import io.nettysmc.channel.SmcSocketChannel;

/** Reports by which path a channel's bytes have travelled. */
final class Traffic {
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
