package io.nettysmc.testsuite.conformance;

import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.DataPathEvent;
import io.nettysmc.channel.SmcSocketChannel;
import java.net.SocketAddress;

/** Notes the paths that one of our channels takes, from the head of its pipeline. It passes everything on. */
final class Witness extends ChannelDuplexHandler {
    final SmcSocketChannel channel;

    /** Null if the channel never became active. */
    volatile DataPath firstPath;

    /** The last path other than TCP, or else TCP. */
    volatile DataPath bestPath = DataPath.TCP;

    /** The first connect, or null. */
    volatile ChannelFuture connect;

    Witness(SmcSocketChannel channel) {
        this.channel = channel;
        channel.pipeline().addFirst(this);
    }

    @Override
    public void connect(ChannelHandlerContext ctx, SocketAddress remote, SocketAddress local, ChannelPromise promise) {
        if (connect == null) {
            connect = promise;
        }
        ctx.connect(remote, local, promise);
    }

    @Override
    public void channelActive(ChannelHandlerContext ctx) {
        note(channel.dataPath());
        firstPath = channel.dataPath();
        ctx.fireChannelActive();
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
        if (event instanceof DataPathEvent change) {
            note(change.path());
        }
        ctx.fireUserEventTriggered(event);
    }

    private void note(DataPath path) {
        if (path != DataPath.TCP) {
            bestPath = path;
        }
    }

    @Override
    public String toString() {
        return channel + ": " + channel.snapshot();
    }
}
