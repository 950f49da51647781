package app;

import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.TlsChannelCredentials;
import io.grpc.TlsServerCredentials;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.security.KeyStore;
import java.util.Arrays;
import java.util.Iterator;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;

/** Shaded gRPC with TLS, by the keys in the property {@code keys}. Each request is answered by a stream of copies. */
public final class Grpc implements MethodDescriptor.Marshaller<byte[]> {
    private static final int COPIES = 4;
    private static final char[] PASSWORD = "password".toCharArray();
    private static final MethodDescriptor<byte[], byte[]> REPEAT = MethodDescriptor.newBuilder(new Grpc(), new Grpc())
            .setFullMethodName("Stock/Repeat")
            .setType(MethodDescriptor.MethodType.SERVER_STREAMING)
            .build();

    public static void main(String[] args) throws Exception {
        KeyStore keys = KeyStore.getInstance(new File(System.getProperty("keys")), PASSWORD);
        if (args.length == 0) {
            serve(keys);
            return;
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(keys);
        ManagedChannel channel = NettyChannelBuilder.forAddress(
                        new InetSocketAddress("127.0.0.1", Integer.parseInt(args[0])),
                        TlsChannelCredentials.newBuilder()
                                .trustManager(trust.getTrustManagers())
                                .build())
                .build();
        Requests.send(request -> {
            int equal = 0;
            Iterator<byte[]> answers =
                    ClientCalls.blockingServerStreamingCall(channel, REPEAT, CallOptions.DEFAULT, request);
            while (answers.hasNext()) {
                equal += Arrays.equals(answers.next(), request) ? 1 : 0;
            }
            return equal == COPIES ? request : new byte[0];
        });
    }

    private static void serve(KeyStore keys) throws Exception {
        KeyManagerFactory own = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        own.init(keys, PASSWORD);
        Server server = NettyServerBuilder.forAddress(
                        new InetSocketAddress("127.0.0.1", 0),
                        TlsServerCredentials.newBuilder()
                                .keyManager(own.getKeyManagers())
                                .build())
                .addService(ServerServiceDefinition.builder("Stock")
                        .addMethod(REPEAT, ServerCalls.asyncServerStreamingCall((request, answers) -> {
                            for (int i = 0; i < COPIES; i++) {
                                answers.onNext(request);
                            }
                            answers.onCompleted();
                        }))
                        .build())
                .build()
                .start();
        System.out.println("port=" + server.getPort());
        server.awaitTermination();
    }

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
