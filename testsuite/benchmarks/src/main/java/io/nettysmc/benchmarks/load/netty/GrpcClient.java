package io.nettysmc.benchmarks.load.netty;

import io.grpc.CallOptions;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.StreamObserver;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ReflectiveChannelFactory;
import io.nettysmc.benchmarks.load.Client;
import io.nettysmc.benchmarks.load.Messages;
import io.nettysmc.benchmarks.load.Round;
import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Transport;
import io.nettysmc.channel.DataPath;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;

/** Makes a unary gRPC call whenever the last one has been answered. */
public final class GrpcClient implements Client {
    private final List<Channel> connections = new CopyOnWriteArrayList<>();
    private final ManagedChannel channel;
    private final byte[] request;

    public GrpcClient(Transport transport, Scenario scenario, String host, String address) {
        InetSocketAddress server = new InetSocketAddress(host, Integer.parseInt(address));
        request = Messages.ordinary(scenario.size());
        channel = scenario.pattern() == Scenario.Pattern.GRPC_SHADED
                ? io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder.forAddress(
                                server, InsecureChannelCredentials.create())
                        .build()
                : open(Stack.of(transport), scenario, server);
    }

    private ManagedChannel open(Stack stack, Scenario scenario, InetSocketAddress server) {
        // A factory instead of channelType, since gRPC has no way to ask for a connection, and so for its path.
        ChannelFactory<Channel> factory = new ReflectiveChannelFactory<>(stack.client());
        NettyChannelBuilder builder = NettyChannelBuilder.forAddress(server, InsecureChannelCredentials.create())
                .channelFactory(() -> remember(factory.newChannel()))
                .eventLoopGroup(stack.newLoops(1));
        if (scenario.pattern() == Scenario.Pattern.GRPC_DIRECT) {
            builder.directExecutor();
        }
        return builder.build();
    }

    private Channel remember(Channel connection) {
        connections.add(connection);
        return connection;
    }

    @Override
    public Future<?> run(Round round) {
        Calls calls = new Calls(round);
        calls.call(round.begin());
        return calls.done;
    }

    @Override
    public List<String> paths() {
        // The shaded transport shows no connection, and knows only TCP.
        return connections.isEmpty()
                ? List.of(DataPath.TCP.name())
                : connections.stream().map(NettyClient::pathOf).distinct().toList();
    }

    @Override
    public String fallback() {
        return NettyClient.fallbackOf(connections);
    }

    /** One round. Its callbacks may come on any thread, but each call starts only once the last has ended. */
    private final class Calls implements StreamObserver<byte[]> {
        private final CompletableFuture<Boolean> done = new CompletableFuture<>();
        private final Round round;
        private long sentAt;

        Calls(Round round) {
            this.round = round;
        }

        void call(long now) {
            sentAt = now;
            ClientCalls.asyncUnaryCall(channel.newCall(GrpcEcho.METHOD, CallOptions.DEFAULT), request, this);
        }

        @Override
        public void onNext(byte[] answer) {
            if (!Arrays.equals(answer, request)) {
                throw new IllegalStateException("The answer differs from the request");
            }
        }

        @Override
        public void onError(Throwable cause) {
            done.completeExceptionally(cause);
        }

        @Override
        public void onCompleted() {
            long now = System.nanoTime();
            round.record(now - sentAt);
            if (round.isOver(now)) {
                round.end();
                done.complete(true);
            } else {
                call(now);
            }
        }
    }
}
