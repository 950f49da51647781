package io.nettysmc.benchmarks.load.netty;

import io.grpc.InsecureServerCredentials;
import io.grpc.ServerBuilder;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import io.netty.channel.EventLoopGroup;
import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Server;
import io.nettysmc.benchmarks.load.Transport;
import java.io.IOException;
import java.net.InetSocketAddress;

/** Answers each gRPC call with its request. */
public final class GrpcServer implements Server {
    private final io.grpc.Server server;

    public GrpcServer(Transport transport, Scenario scenario, String host) throws IOException {
        InetSocketAddress address = new InetSocketAddress(host, 0);
        ServerBuilder<?> builder = scenario.pattern() == Scenario.Pattern.GRPC_SHADED
                ? io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder.forAddress(
                        address, InsecureServerCredentials.create())
                : on(Stack.of(transport), address);
        builder.addService(ServerServiceDefinition.builder(GrpcEcho.SERVICE)
                .addMethod(GrpcEcho.METHOD, ServerCalls.asyncUnaryCall(GrpcServer::answer))
                .build());
        if (scenario.pattern() == Scenario.Pattern.GRPC_DIRECT) {
            builder.directExecutor();
        }
        server = builder.build().start();
    }

    private static ServerBuilder<?> on(Stack stack, InetSocketAddress address) {
        EventLoopGroup loop = stack.newLoops(1);
        return NettyServerBuilder.forAddress(address, InsecureServerCredentials.create())
                .channelType(stack.server())
                .bossEventLoopGroup(loop)
                .workerEventLoopGroup(loop);
    }

    private static void answer(byte[] request, StreamObserver<byte[]> answers) {
        answers.onNext(request);
        answers.onCompleted();
    }

    @Override
    public String address() {
        return Integer.toString(server.getPort());
    }
}
