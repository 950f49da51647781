package io.nettysmc.testsuite.support;

import static io.nettysmc.testsuite.support.Waiting.await;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.epoll.EpollDomainSocketChannel;
import io.netty.channel.epoll.EpollServerDomainSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.unix.DomainSocketAddress;
import io.netty.channel.unix.DomainSocketReadMode;
import io.netty.channel.unix.FileDescriptor;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/** A program that knows nothing of SMC, and takes one connection over from another by its descriptor. */
public final class Successor implements AutoCloseable {
    private final Node node = Node.epoll();
    private final CompletableFuture<FileDescriptor> descriptor = new CompletableFuture<>();
    private final String address;

    /** How far the predecessor's application had got. */
    public record Place(long received, long sent) implements Serializable {}

    /** Listens on a Unix socket in {@code folder}. */
    public Successor(Path folder) {
        address = folder.resolve("successor").toString();
        await(new ServerBootstrap()
                .group(node.group())
                .channel(EpollServerDomainSocketChannel.class)
                .childOption(EpollChannelOption.DOMAIN_SOCKET_READ_MODE, DomainSocketReadMode.FILE_DESCRIPTORS)
                .childHandler(new ChannelInboundHandlerAdapter() {
                    @Override
                    public void channelRead(ChannelHandlerContext ctx, Object message) {
                        descriptor.complete((FileDescriptor) message);
                    }
                })
                .bind(new DomainSocketAddress(address)));
    }

    public void allowHalfClosure() {
        node.option(ChannelOption.ALLOW_HALF_CLOSURE, true);
    }

    public String address() {
        return address;
    }

    /** In the predecessor: starts to send the descriptor of {@code end} to the successor at {@code address}. */
    public static ChannelFuture send(End end, String address) {
        ChannelFuture connected = new Bootstrap()
                .group(end.channel().eventLoop())
                .channel(EpollDomainSocketChannel.class)
                .handler(new ChannelInboundHandlerAdapter())
                .connect(new DomainSocketAddress(address));
        await(connected);
        Channel carrier = connected.channel();
        return carrier.writeAndFlush(((EpollSocketChannel) end.channel()).fd());
    }

    /** In the predecessor: stops reading, sends the descriptor, and closes its own. */
    public static Place pass(End end, String address) {
        end.setReading(false);
        await(send(end, address));
        await(end.channel().close());
        return new Place(end.received(), end.sent());
    }

    /** Goes on with the connection from {@code place}. */
    public End takeOver(Place place) {
        node.initializing(channel -> channel.pipeline().addLast(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelActive(ChannelHandlerContext ctx) {
                ctx.fireChannelActive();
                End end = ctx.pipeline().get(End.class);
                end.skip((int) place.received);
                end.next((int) place.sent);
            }
        }));
        End end = await(node.adopt(new EpollSocketChannel(await(descriptor).intValue())));
        end.onLoop(() -> {}); // It becomes active before it has its place.
        return end;
    }

    public boolean hasDescriptor() {
        return descriptor.isDone();
    }

    @Override
    public void close() {
        node.close();
    }
}
