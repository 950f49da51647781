package app;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.CallOptions;
import io.grpc.InsecureChannelCredentials;
import io.grpc.InsecureServerCredentials;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.nettysmc.channel.SmcEventLoopGroup;
import io.nettysmc.channel.SmcServerSocketChannel;
import io.nettysmc.channel.SmcSocketChannel;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

/** Both ends of a {@link Download} with gRPC, by the recipe of docs/channel.md, and a client on NIO. */
public final class Main {
    private static final MethodDescriptor<byte[], byte[]> GET = MethodDescriptor.newBuilder(new Bytes(), new Bytes())
            .setFullMethodName("Download/Get")
            .setType(MethodDescriptor.MethodType.UNARY)
            .build();

    public static void main(String[] args) throws Exception {
        boolean plain = args[0].equals("plain-client");
        EventLoopGroup group =
                plain ? new MultiThreadIoEventLoopGroup(NioIoHandler.newFactory()) : new SmcEventLoopGroup();
        try {
            if (args[0].equals("server")) {
                serve(group);
                return;
            }
            NettyChannelBuilder builder = NettyChannelBuilder.forAddress(
                            loopback(Integer.parseInt(args[1])), InsecureChannelCredentials.create())
                    .maxInboundMessageSize(Integer.MAX_VALUE)
                    .eventLoopGroup(group);
            if (plain) {
                ManagedChannel channel =
                        builder.channelType(NioSocketChannel.class).build();
                System.out.println("checksum=" + Download.checksum(get(channel, Download.FILE)));
            } else {
                download(builder);
            }
        } finally {
            group.shutdownGracefully(0, 10, TimeUnit.SECONDS);
        }
    }

    private static void serve(EventLoopGroup group) throws Exception {
        byte[] file = Files.readAllBytes(Download.file());
        Server server = NettyServerBuilder.forAddress(loopback(0), InsecureServerCredentials.create())
                .channelType(SmcServerSocketChannel.class)
                .bossEventLoopGroup(group)
                .workerEventLoopGroup(group)
                .addService(ServerServiceDefinition.builder("Download")
                        .addMethod(GET, ServerCalls.asyncUnaryCall((path, answers) -> {
                            answers.onNext(new String(path, UTF_8).equals(Download.FILE) ? file : new byte[0]);
                            answers.onCompleted();
                        }))
                        .build())
                .build()
                .start();
        System.out.println("port=" + server.getPort());
        server.awaitTermination();
    }

    /** A gRPC service cannot reach its Netty channel, so here the client reports the traffic. */
    private static void download(NettyChannelBuilder builder) throws Exception {
        AtomicReference<Channel> socket = new AtomicReference<>();
        ManagedChannel channel = builder.channelFactory(() -> {
                    socket.set(new SmcSocketChannel());
                    return socket.get();
                })
                .build();
        Download.afterTheMove(path -> {
            byte[] answer = get(channel, path);
            return path.equals(Download.FILE)
                    ? answer
                    : Traffic.of(socket.get()).getBytes(UTF_8);
        });
    }

    private static byte[] get(ManagedChannel channel, String path) {
        return ClientCalls.blockingUnaryCall(channel, GET, CallOptions.DEFAULT, path.getBytes(UTF_8));
    }

    private static InetSocketAddress loopback(int port) {
        return new InetSocketAddress("127.0.0.1", port);
    }

    private static final class Bytes implements MethodDescriptor.Marshaller<byte[]> {
        @Override
        public InputStream stream(byte[] value) {
            return new ByteArrayInputStream(value);
        }

        @Override
        public byte[] parse(InputStream stream) {
            try {
                return stream.readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
