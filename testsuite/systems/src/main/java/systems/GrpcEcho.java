package systems;

import io.grpc.CallOptions;
import io.grpc.ChannelCredentials;
import io.grpc.InsecureChannelCredentials;
import io.grpc.InsecureServerCredentials;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCredentials;
import io.grpc.ServerServiceDefinition;
import io.grpc.TlsChannelCredentials;
import io.grpc.TlsServerCredentials;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.concurrent.Callable;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;

/** Shaded gRPC on its own thread pool, with blocking calls. A long request comes back as a stream of pieces. */
final class GrpcEcho implements Server, Client {
    private static final int PIECE = 4096;
    private static final MethodDescriptor<byte[], byte[]> ECHO = MethodDescriptor.newBuilder(new Bytes(), new Bytes())
            .setFullMethodName("Stock/Echo")
            .setType(MethodDescriptor.MethodType.SERVER_STREAMING)
            .build();

    @Override
    public int start(String host) throws Exception {
        return NettyServerBuilder.forAddress(new InetSocketAddress(host, 0), serverCredentials())
                .addService(ServerServiceDefinition.builder("Stock")
                        .addMethod(ECHO, ServerCalls.asyncServerStreamingCall((request, answers) -> {
                            for (int from = 0; from < request.length; from += PIECE) {
                                int to = Math.min(from + PIECE, request.length);
                                answers.onNext(Arrays.copyOfRange(request, from, to));
                            }
                            answers.onCompleted();
                        }))
                        .build())
                .build()
                .start()
                .getPort();
    }

    @Override
    public Callable<Caller> connect(String host, int port) throws Exception {
        ManagedChannel channel = NettyChannelBuilder.forAddress(new InetSocketAddress(host, port), channelCredentials())
                .build();
        return () -> request -> {
            ByteArrayOutputStream answer = new ByteArrayOutputStream(request.length);
            ClientCalls.blockingServerStreamingCall(channel, ECHO, CallOptions.DEFAULT, request)
                    .forEachRemaining(answer::writeBytes);
            return answer.toByteArray();
        };
    }

    private static ServerCredentials serverCredentials() throws Exception {
        if (Keys.FILE == null) {
            return InsecureServerCredentials.create();
        }
        KeyManagerFactory own = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        own.init(Keys.load(), Keys.PASSWORD.toCharArray());
        return TlsServerCredentials.newBuilder()
                .keyManager(own.getKeyManagers())
                .build();
    }

    private static ChannelCredentials channelCredentials() throws Exception {
        if (Keys.FILE == null) {
            return InsecureChannelCredentials.create();
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(Keys.load());
        return TlsChannelCredentials.newBuilder()
                .trustManager(trust.getTrustManagers())
                .build();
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
